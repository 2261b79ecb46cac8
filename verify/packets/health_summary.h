// Turns the flows of a finished capture into what flow.healthy reports.
#pragma once

#include <deque>

#include "verify/packets/flow.h"

namespace ibverify::packets {

// Adds each flow's answers and congestion notices to the flow of the requests, where that is known,
// and fills in the counts, the totals and the worst flows. O(flows log flows).
void SummariseHealth(std::deque<Flow>& flows, CaptureHealth& capture);

}  // namespace ibverify::packets
