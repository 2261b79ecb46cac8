// Passes over the loads of all links, which are made for each of thousands of shifts. They take a
// fixed number of links at a time, as only then does the compiler use vector instructions.
#pragma once

#include <algorithm>
#include <array>
#include <span>

namespace ibverify {

template <class Load>
inline constexpr size_t kLoadsPerStep = 64 / sizeof(Load);

// 0 if none is higher.
template <class Load>
Load Highest(std::span<const Load> loads) {
  std::array<Load, kLoadsPerStep<Load>> highest{};
  for (; loads.size() >= highest.size(); loads = loads.subspan(highest.size())) {
#pragma GCC unroll 32
    for (size_t i = 0; i < highest.size(); ++i) {
      highest[i] = highest[i] > loads[i] ? highest[i] : loads[i];
    }
  }
  for (const Load load : loads) highest[0] = std::max(highest[0], load);
  return std::ranges::max(highest);
}

// Both are of one size.
template <class Load>
void AddTo(std::span<Load> sums, std::span<const Load> more) {
  size_t link = 0;
  for (std::array<Load, kLoadsPerStep<Load>> step; link + step.size() <= sums.size();
       link += step.size()) {
    std::copy_n(&more[link], step.size(), step.begin());
#pragma GCC unroll 32
    for (size_t i = 0; i < step.size(); ++i) sums[link + i] += step[i];
  }
  for (; link < sums.size(); ++link) sums[link] += more[link];
}

}  // namespace ibverify
