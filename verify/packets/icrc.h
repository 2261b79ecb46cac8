// packet.icrc: CRC-32 over the packet, with ones in each field that may change on the way.
#pragma once

#include <array>
#include <cstdint>

#include "src/formats/capture/packet.h"

namespace ibverify::packets {

// All of these need the whole of a soundly framed packet that is not 16B. They give the
// value as Wireshark shows it, with the first byte on the wire as the highest.

// The two steps are apart because the CRC's wide loads stall on bytes that were just stored: load
// several packets, and then compute their CRCs.
class MaskedPacket {
 public:
  // The packet's bytes must outlive ComputeIcrc().
  void Load(const capture::Packet& packet);
  uint32_t ComputeIcrc() const;

 private:
  static constexpr uint32_t kBlock = 256;

  // Each call of the CRC has a cost of its own, which is more than that of copying a short packet.
  alignas(64) std::array<uint8_t, 5 * kBlock> masked_;
  uint32_t masked_size_ = 0;
  std::span<const uint8_t> rest_;
};

inline uint32_t StatedIcrc(const capture::Packet& packet) {
  return capture::Big32(packet.at(packet.size - capture::kIcrcSize));
}

}  // namespace ibverify::packets
