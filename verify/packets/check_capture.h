// Streams a capture through the packet checks.
#pragma once

#include "src/formats/input/input.h"
#include "verify/packets/tally.h"

namespace ibverify::packets {

inline constexpr size_t kMaxFlows = 2'000'000;

// O(bytes) time and O(flows) memory. Throws InputError on a damaged file, and
// on more than kMaxFlows flows.
Tally CheckCapture(Input& input);

}  // namespace ibverify::packets
