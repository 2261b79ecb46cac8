#include "verify/packets/icrc.h"

#include <isa-l/crc.h>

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

void MaskedPacket::Load(const capture::Packet& packet) {
  // RoCE has no LRH, and counts eight bytes of ones in its place.
  const uint32_t absent_lrh = packet.has_lids() ? 0 : capture::kLrhSize;
  const uint32_t covered = packet.size - capture::kIcrcSize;
  const uint32_t copied = absent_lrh + covered <= masked_.size() ? covered : 256 - absent_lrh;
  uint8_t* const start = masked_.data() + absent_lrh;
  std::memcpy(start, packet.at(0), copied);
  uint8_t* const bth = start + packet.bth;

  if (packet.has_lids() && !packet.has_grh) {
    masked_[0] |= 0xF0;  // The VL.
  } else {
    Mask(masked_.data(), capture::kLrhSize);
    (packet.carrier == Carrier::kRoceIpv4 ? MaskIpv4 : MaskGrh)(&masked_[capture::kLrhSize]);
    if (!packet.has_grh) Mask(bth - 2, 2);  // The UDP checksum.
  }
  Mask(bth + 4, 1);  // FECN and BECN.
  masked_size_ = absent_lrh + copied;
  rest_ = packet.bytes.subspan(copied, covered - copied);
}

uint32_t MaskedPacket::ComputeIcrc() const {
  uint32_t crc = crc32_gzip_refl(0, masked_.data(), masked_size_);
  if (!rest_.empty()) crc = crc32_gzip_refl(crc, rest_.data(), rest_.size());
  return __builtin_bswap32(crc);
}

}  // namespace ibverify::packets
