// Turns the tallies of captures into the result of flow.healthy.
#pragma once

#include "verify/evidence/result.h"
#include "verify/packets/tally.h"

namespace ibverify::packets {

// Has the tables "idle time", "flow health" and, for each capture, "timeline: FILE".
Result JudgeHealth(const Captures& captures);

}  // namespace ibverify::packets
