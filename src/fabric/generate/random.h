// Seeded choices that are the same on every platform, which the standard
// distributions and std::shuffle are not.
#pragma once

#include <cstdint>
#include <random>
#include <utility>
#include <vector>

namespace ibverify {

class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  // The bias is below bound / 2^64.
  uint64_t Below(uint64_t bound) { return engine_() % bound; }

  // `count` of the items in random order. With one seed, a larger sample starts with the smaller.
  template <class T>
  std::vector<T> Sample(std::vector<T> items, size_t count) {
    for (size_t i = 0; i < count; ++i) std::swap(items[i], items[i + Below(items.size() - i)]);
    items.resize(count);
    return items;
  }
  template <class T>
  std::vector<T> Shuffled(std::vector<T> items) {
    const size_t count = items.size();
    return Sample(std::move(items), count);
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace ibverify
