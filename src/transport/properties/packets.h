// Draws paths, and reads packets back with the checker's decoder.
#pragma once

#include "src/formats/capture/packet.h"
#include "src/transport/properties/implementation.h"

namespace ibverify::transport {

inline constexpr std::array<uint32_t, 7> kMtus{256, 512, 1024, 2048, 4096, 8192, 10240};

// Draws a path whose destination is not the port itself.
Path DrawPath();
// Draws one of the service's operations.
Operation DrawOperation(Service service);
// Fills every field from the noise table.
Extensions ExtensionsAt(uint16_t noise_offset);

// The packet as an ERF record of Omni-Path.
Bytes RecordOf(const OutgoingPacket& packet);
// These fail the property on a record that is no whole packet. The packet views `record`.
capture::Packet Decoded(const Bytes& record);
std::span<const uint8_t> PayloadOf(const capture::Packet& packet);

}  // namespace ibverify::transport
