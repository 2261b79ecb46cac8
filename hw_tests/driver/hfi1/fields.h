// Packets and work requests in the words of the specification and of the driver.
#pragma once

#include <optional>
#include <string>

#include "src/transport/queue_pair.h"

namespace ibverify::driver {

// Omni-Path counts PSNs on into the BTH's 7 reserved bits.
inline constexpr uint32_t kOpaPsnMask = 0x7FFFFFFF;

// AETH syndromes. Below 5, an ACK's is the number of receives that are ready.
inline constexpr uint8_t kNoCreditCount = 0x1F;
inline constexpr uint8_t kRnrNak = 0x21;  // With the shortest timer.
inline constexpr uint8_t kSequenceNak = 0x60;

// The first field in which the headers differ, as "BTH.PSN is 0x1 in Linux and 0x2 in the
// reference"; nothing if they are the same.
std::optional<std::string> Difference(const transport::Header& in_linux,
                                      const transport::Header& in_reference);
// Fails the case with Difference() and the kind of packet, or if the payloads differ.
void ComparePackets(const transport::OutgoingPacket& in_linux,
                    const transport::OutgoingPacket& in_reference);

uint32_t PsnOf(const transport::Header& header);
void SetPsn(transport::Header& header, uint32_t psn);  // It keeps AckReq.
void SetAckRequest(transport::Header& header);

std::string_view OpcodeName(const transport::Header& header);
std::string Describe(const transport::Path& path);

}  // namespace ibverify::driver
