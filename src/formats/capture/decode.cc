#include "src/formats/capture/decode.h"

#include <pcap/dlt.h>

#include <algorithm>

namespace ibverify::capture {
namespace {

constexpr uint16_t kRoceV2Port = 4791;
constexpr uint8_t kUdp = 17;

// Each function below looks at the front of `packet.bytes`, and steps over its
// own header unless the ICRC covers it.

bool Skip(Packet& packet, uint32_t count) {
  if (packet.bytes.size() < count || packet.wire_size < count) return false;
  packet.bytes = packet.bytes.subspan(count);
  packet.wire_size -= count;
  return true;
}

bool IsRoceV2(Packet& packet, uint32_t udp) {
  packet.bth = udp + kUdpSize;
  return packet.bytes.size() >= udp + 4 && Big16(packet.at(udp + 2)) == kRoceV2Port;
}

bool DecodeIp(Packet& packet) {
  constexpr uint32_t kShortestIpv4 = 20;
  if (packet.bytes.size() < kShortestIpv4) return false;
  const unsigned version = *packet.at(0) >> 4;
  if (version == 6) {
    packet.carrier = Carrier::kRoceIpv6;
    packet.size = kGrhSize + Big16(packet.at(4));
    return *packet.at(6) == kUdp && IsRoceV2(packet, kGrhSize);
  }
  const uint32_t header_size = (*packet.at(0) & 15) * 4;
  const bool later_fragment = (Big16(packet.at(6)) & 0x1FFF) != 0;
  packet.carrier = Carrier::kRoceIpv4;
  packet.size = Big16(packet.at(2));
  return version == 4 && header_size >= kShortestIpv4 && !later_fragment && *packet.at(9) == kUdp &&
         IsRoceV2(packet, header_size);
}

bool DecodeRoceV1(Packet& packet) {
  if (packet.bytes.size() < 6) return false;
  packet.carrier = Carrier::kRoceV1;
  packet.has_grh = true;
  packet.bth = kGrhSize;
  packet.size = kGrhSize + Big16(packet.at(4));
  return true;
}

// For a link header of `header_size` bytes that holds an EtherType.
bool DecodeEtherType(Packet& packet, uint32_t type_offset, uint32_t header_size) {
  for (;; type_offset = 2, header_size = 4) {
    const uint8_t* header = packet.at(0);
    if (!Skip(packet, header_size)) return false;
    const uint16_t type = Big16(header + type_offset);
    if (type == 0x0800 || type == 0x86DD) return DecodeIp(packet);
    if (type == 0x8915) return DecodeRoceV1(packet);
    const bool vlan_tag = type == 0x8100 || type == 0x88A8 || type == 0x9100;
    if (!vlan_tag) return false;
  }
}

bool DecodeEthernet(Packet& packet) { return DecodeEtherType(packet, 12, 14); }

bool DecodeLrh(Packet& packet, Carrier carrier) {
  if (packet.bytes.size() < kLrhSize) return false;
  const unsigned next_header = *packet.at(1) & 3;
  packet.carrier = carrier;
  packet.has_grh = next_header == 3;
  packet.bth = kLrhSize + (packet.has_grh ? kGrhSize : 0);
  // Omni-Path's larger MTUs take a twelfth bit.
  packet.size = 4 * (Big16(packet.at(4)) & (packet.is_opa() ? 0xFFF : 0x7FF));
  return next_header >= 2;  // Raw packets have no BTH.
}

bool Decode16B(Packet& packet) {
  if (packet.bytes.size() < k16BHeaderSize || (*packet.at(7) >> 5 & 3) != 2) return false;
  const uint8_t l4 = *packet.at(8);
  packet.carrier = Carrier::kOpa16B;
  packet.has_grh = l4 == 0x0A;
  packet.bth = k16BHeaderSize + (packet.has_grh ? kGrhSize : 0);
  packet.size = 8 * (Little32(packet.at(0)) >> 20 & 0x7FF);
  return l4 == 0x09 || l4 == 0x0A;
}

// ERF has no type for bare 16B, so such packets turn up in 9B records.
bool DecodeBareOpa(Packet& packet) {
  Packet as_16b = packet;
  const bool is_9b = DecodeLrh(packet, Carrier::kOpa9B);
  if (is_9b && packet.size == packet.wire_size) return true;
  if (!Decode16B(as_16b) || (is_9b && as_16b.size != as_16b.wire_size)) return is_9b;
  packet = as_16b;
  return true;
}

// hfi1's snoop and capture header: port, direction, then the PBC or the RHF.
bool DecodeSnoop(Packet& packet) {
  const uint8_t* header = packet.at(0);
  if (!Skip(packet, 16)) return false;
  const uint32_t flags = Little32(header + 8);
  packet.leaving_host = header[1] == 0;
  const bool bypass =
      packet.leaving_host ? (flags >> 28 & 1) != 0 : header[1] == 1 && (flags >> 12 & 7) == 4;
  return bypass ? Decode16B(packet) : DecodeLrh(packet, Carrier::kOpa9B);
}

bool DecodeErf(Packet& packet) {
  constexpr uint8_t kMoreHeaders = 0x80;
  const uint8_t* header = packet.at(0);
  if (!Skip(packet, 16)) return false;
  for (const uint8_t* type = header + 8; (*type & kMoreHeaders) != 0;) {
    type = packet.at(0);
    if (!Skip(packet, 8)) return false;
  }
  const unsigned type = header[8] & ~kMoreHeaders;
  const bool ethernet = type == 2 || type == 11 || type == 16 || type == 20;
  if (ethernet && !Skip(packet, 2)) return false;
  // Records are padded, so only the wire length tells where the packet ends.
  packet.wire_size = Big16(header + 14);
  packet.bytes = packet.bytes.first(std::min<size_t>(packet.bytes.size(), packet.wire_size));
  switch (type) {
    case 21:
      return DecodeLrh(packet, Carrier::kInfiniBand);
    case 28:
      return DecodeSnoop(packet);
    case 29:
      return DecodeBareOpa(packet);
    default:
      return ethernet && DecodeEthernet(packet);
  }
}

}  // namespace

[[gnu::flatten]] bool Decode(const Frame& frame, Packet& packet) {
  packet = {.wire_size = frame.wire_size, .bytes = frame.bytes};
  switch (frame.link_type) {
    case DLT_EN10MB:
      return DecodeEthernet(packet);
    case DLT_LINUX_SLL:
      return DecodeEtherType(packet, 14, 16);
    case DLT_LINUX_SLL2:
      return DecodeEtherType(packet, 0, 20);
    case DLT_RAW:
    case DLT_IPV4:
    case DLT_IPV6:
      return DecodeIp(packet);
    case DLT_INFINIBAND:
      return DecodeLrh(packet, Carrier::kInfiniBand);
    case DLT_ERF:
      return DecodeErf(packet);
    default:
      return false;
  }
}

}  // namespace ibverify::capture
