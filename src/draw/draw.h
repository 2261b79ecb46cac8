// Values drawn inside a rapidcheck property: uniform from the first case on, and shrinking
// towards the low end.
#pragma once

#include <cstdint>

namespace ibverify {

uint32_t Draw(uint32_t low, uint32_t high);  // Both included.
inline bool DrawFlag() { return Draw(0, 1) == 1; }

}  // namespace ibverify
