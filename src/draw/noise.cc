#include "src/draw/noise.h"

#include <algorithm>
#include <random>
#include <stdexcept>
#include <vector>

#include "src/draw/draw.h"

namespace ibverify {

std::span<const uint8_t> NoiseAt(uint16_t offset, size_t size) {
  constexpr size_t kMostBytes = 512 << 10;
  static const std::vector<uint8_t> kTable = [] {
    std::vector<uint8_t> table(kMostBytes + UINT16_MAX);
    std::ranges::generate(table, std::mt19937());
    return table;
  }();
  if (size > kMostBytes) throw std::length_error("noise is at most 512 KiB");
  return std::span(kTable).subspan(offset, size);
}

std::span<const uint8_t> DrawNoise(size_t size) { return NoiseAt(Draw(0, UINT16_MAX), size); }

}  // namespace ibverify
