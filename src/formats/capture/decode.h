// Finds the RDMA packet in a frame.
#pragma once

#include <array>
#include <optional>

#include "src/formats/capture/frame_reader.h"
#include "src/formats/capture/packet.h"

namespace ibverify::capture {

// Knows Ethernet with any VLAN tags, Linux cooked headers, raw IP, raw InfiniBand and ERF, and
// looks inside ERSPAN, GRE, VXLAN, Geneve and IP in IP. False for other traffic, and for a frame
// cut too short to tell. Trusts no length field: judging those is the caller's job. O(1).
bool Decode(const Frame& frame, Packet& packet);

// What a PFC or 802.3x pause frame asks of each priority: to stop for so many times 512 bits, or
// with 0 to go on. Empty for a priority that it does not speak of.
using Pause = std::array<std::optional<uint16_t>, 8>;

// For a frame in which Decode() found no RDMA packet. Empty if it is no pause frame either.
std::optional<Pause> PauseOf(const Packet& decoded);

}  // namespace ibverify::capture
