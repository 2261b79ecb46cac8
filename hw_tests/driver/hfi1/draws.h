// Inputs that several of hfi1's properties draw.
#pragma once

#include "hw_tests/driver/hfi1/hfi1.h"

namespace ibverify::driver {

// As transport::DrawPath(), and also with path bits beyond the LMC, a port that has no LID
// yet, and DLIDs at the edges of the multicast range.
transport::Path DrawAnyPath();

// Often just short of where 16, 24, 31 or 32 bits wrap.
uint32_t DrawPsn();

// A size around the boundaries of the first few packets, and now and then of over 16 packets.
uint32_t PickSize(Step& step, uint32_t mtu);
transport::WorkRequest PickRequest(Step& step, transport::Service service, uint32_t mtu);

}  // namespace ibverify::driver
