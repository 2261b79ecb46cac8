#include "verify/packets/icrc.h"

#include <isa-l/crc.h>

#include <array>
#include <cstring>

namespace ibverify::packets {
namespace {

using capture::Carrier;

void Mask(uint8_t* field, size_t size) { std::memset(field, 0xFF, size); }

// Traffic class, flow label and hop limit. IPv6 has them in the same places.
void MaskGrh(uint8_t* grh) {
  grh[0] |= 0x0F;
  Mask(grh + 1, 3);
  Mask(grh + 7, 1);
}

// Type of service, time to live and checksum.
void MaskIpv4(uint8_t* header) {
  Mask(header + 1, 1);
  Mask(header + 8, 1);
  Mask(header + 10, 2);
}

}  // namespace

uint32_t ComputeIcrc(const capture::Packet& packet) {
  // Each call of the CRC has a cost of its own, which is more than that of copying a short packet.
  alignas(64) std::array<uint8_t, 1280> masked;
  // RoCE has no LRH, and counts eight bytes of ones in its place.
  const uint32_t absent_lrh = packet.has_lids() ? 0 : capture::kLrhSize;
  const uint32_t covered = packet.size - capture::kIcrcSize;
  const uint32_t copied = absent_lrh + covered <= masked.size() ? covered : 256 - absent_lrh;
  uint8_t* const start = masked.data() + absent_lrh;
  std::memcpy(start, packet.at(0), copied);
  uint8_t* const bth = start + packet.bth;

  if (packet.has_lids() && !packet.has_grh) {
    masked[0] |= 0xF0;  // The VL.
  } else {
    Mask(masked.data(), capture::kLrhSize);
    (packet.carrier == Carrier::kRoceIpv4 ? MaskIpv4 : MaskGrh)(&masked[capture::kLrhSize]);
    if (!packet.has_grh) Mask(bth - 2, 2);  // The UDP checksum.
  }
  Mask(bth + 4, 1);  // FECN and BECN.

  uint32_t crc = crc32_gzip_refl(0, masked.data(), absent_lrh + copied);
  if (copied < covered) crc = crc32_gzip_refl(crc, packet.at(copied), covered - copied);
  return __builtin_bswap32(crc);
}

}  // namespace ibverify::packets
