// packet.length, as far as one packet shows it.
#pragma once

#include <optional>

#include "src/formats/capture/packet.h"
#include "verify/packets/findings.h"

namespace ibverify::packets {

// Empty if the length fields agree with each other and with the frame, so that it is known where
// the packet ends. With `was_cut`, the frame may end early.
std::optional<Fault> CheckFraming(const capture::Packet& packet, bool was_cut);

// Empty if the payload and its padding fit the opcode. Needs sound framing and a defined opcode.
std::optional<Fault> CheckPayload(const capture::Packet& packet, const Segment& segment);

}  // namespace ibverify::packets
