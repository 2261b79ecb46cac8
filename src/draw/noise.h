// Random bytes for a rapidcheck property, at the cost of one draw.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace ibverify {

// Returns `size` bytes, at most 512 KiB, from `offset` in a fixed table that lasts for ever.
std::span<const uint8_t> NoiseAt(uint16_t offset, size_t size);
// The same from a drawn offset.
std::span<const uint8_t> DrawNoise(size_t size);

}  // namespace ibverify
