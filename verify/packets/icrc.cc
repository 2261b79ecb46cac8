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
  const uint32_t size = absent_lrh + packet.size - capture::kIcrcSize;
  // The CRC is fastest on whole blocks, and zeros in front do not change it.
  const uint32_t zeros = -size % kBlock;
  masked_size_ = zeros + size <= masked_.size() ? zeros + size : 2 * kBlock;
  const uint32_t copied = masked_size_ - zeros - absent_lrh;
  rest_ = packet.bytes.subspan(copied, size - absent_lrh - copied);
  for (uint32_t at = 0; at < kBlock; at += 64) std::memset(&masked_[at], 0, 64);
  uint8_t* const lrh = &masked_[zeros];
  std::memcpy(lrh + absent_lrh, packet.at(0), copied);
  uint8_t* const bth = lrh + absent_lrh + packet.bth;

  // The CRC's register starts as ones, which is the same as inverting the first four bytes.
  if (packet.has_lids() && !packet.has_grh) {
    lrh[0] |= 0xF0;  // The VL.
    for (int i = 0; i < 4; ++i) lrh[i] = ~lrh[i];
  } else {
    std::memset(lrh, 0, 4);
    Mask(lrh + 4, 4);
    (packet.carrier == Carrier::kRoceIpv4 ? MaskIpv4 : MaskGrh)(lrh + capture::kLrhSize);
    if (!packet.has_grh) Mask(bth - 2, 2);  // The UDP checksum.
  }
  Mask(bth + 4, 1);  // FECN and BECN.
}

uint32_t MaskedPacket::ComputeIcrc() const {
  constexpr uint32_t kEmptyRegister = 0xFFFFFFFF;  // ISA-L inverts it.
  uint32_t crc = crc32_gzip_refl(kEmptyRegister, masked_.data(), masked_size_);
  if (!rest_.empty()) crc = crc32_gzip_refl(crc, rest_.data(), rest_.size());
  return __builtin_bswap32(crc);
}

}  // namespace ibverify::packets
