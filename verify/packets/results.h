// Turns the tallies of captures into the results of packet.*.
#pragma once

#include "verify/evidence/result.h"
#include "verify/packets/tally.h"

namespace ibverify::packets {

Result Judge(const Captures& captures, Rule rule);

}  // namespace ibverify::packets
