// packet.length, as far as one packet shows it.
#pragma once

#include "src/formats/capture/packet.h"
#include "verify/packets/findings.h"

namespace ibverify::packets {

// Whether the length fields agree with each other and with the frame, so that
// it is known where the packet ends.
bool CheckFraming(const capture::Packet& packet, const Mark& mark, Findings& findings);

// Whether the payload and its padding fit the opcode. Needs sound framing and a defined opcode.
bool CheckPayload(const capture::Packet& packet, const Segment& segment, Findings& findings);

}  // namespace ibverify::packets
