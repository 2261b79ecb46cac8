// Finds the RDMA packet in a frame.
#pragma once

#include "src/formats/capture/frame_reader.h"
#include "src/formats/capture/packet.h"

namespace ibverify::capture {

// Knows Ethernet with any VLAN tags, Linux cooked headers, raw IP, raw
// InfiniBand and ERF. False for other traffic, and for a frame cut too short to
// tell. Trusts no length field: judging those is the caller's job.
bool Decode(const Frame& frame, Packet& packet);

}  // namespace ibverify::capture
