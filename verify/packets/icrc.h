// packet.icrc: CRC-32 over the packet, with ones in each field that may change on the way.
#pragma once

#include <cstdint>

#include "src/formats/capture/packet.h"

namespace ibverify::packets {

// Both need the whole of a soundly framed packet that is not 16B. They give the
// value as Wireshark shows it, with the first byte on the wire as the highest.
uint32_t ComputeIcrc(const capture::Packet& packet);
inline uint32_t StatedIcrc(const capture::Packet& packet) {
  return capture::Big32(packet.at(packet.size - capture::kIcrcSize));
}

}  // namespace ibverify::packets
