#include "hw_tests/driver/case.h"

#include <numeric>

#include "src/draw/draw.h"

namespace ibverify::driver {
namespace {

constexpr uint32_t kKinds = 1024;

}  // namespace

Case::Case(Kernel& kernel, std::string_view sought) : kernel_(kernel), sought_(sought) {
  kernel.Restart(Draw(0, UINT32_MAX));
}

Step::Step() : kind_(Draw(0, kKinds - 1)), details_{Draw(0, UINT32_MAX), Draw(0, UINT32_MAX)} {}

// A draw is read as a fraction, and each call takes its leading digit.
uint32_t Step::Below(uint32_t limit) {
  uint32_t& fraction = details_[calls_++ % details_.size()];
  const uint64_t scaled = uint64_t{fraction} * limit;
  fraction = static_cast<uint32_t>(scaled);
  return scaled >> 32;
}

size_t Step::Kind(std::initializer_list<uint32_t> weights) const {
  uint32_t left = kind_ * std::reduce(weights.begin(), weights.end()) / kKinds;
  const uint32_t* weight = weights.begin();
  while (left >= *weight) left -= *weight++;
  return weight - weights.begin();
}

}  // namespace ibverify::driver
