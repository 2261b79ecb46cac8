// Packets and work requests in the words of the specification and of the driver.
#pragma once

#include <optional>
#include <string>

#include "src/transport/queue_pair.h"

namespace ibverify::driver {

// Omni-Path counts PSNs on into the BTH's 7 reserved bits.
inline constexpr uint32_t kOpaPsnMask = 0x7FFFFFFF;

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
