#include "src/formats/capture/decode.h"

#include <algorithm>
#include <bit>

namespace ibverify::capture {
namespace {

constexpr uint16_t kRoceV2Port = 4791;
constexpr uint8_t kIpv4InIp = 4, kUdp = 17, kIpv6InIp = 41, kRoutingHeader = 43, kGre = 47;
constexpr uint16_t kIpv4 = 0x0800, kIpv6 = 0x86DD, kBridgedEthernet = 0x6558;
constexpr int kMostTunnels = 4;

// What the bytes at the front are. Each step of decoding names the next.
enum class Layer : uint8_t { kOther, kRdma, kEthernet, kIp };

// Each function below looks at the front of `packet.bytes`, and steps over its
// own header unless the ICRC covers it.

bool Skip(Packet& packet, uint32_t count) {
  if (packet.bytes.size() < count || packet.wire_size < count) return false;
  packet.bytes = packet.bytes.subspan(count);
  packet.wire_size -= count;
  return true;
}

Layer After(uint32_t header_size, Layer next, Packet& packet) {
  return Skip(packet, header_size) ? next : Layer::kOther;
}

Layer TunnelledLayer(uint16_t type) {
  if (type == kIpv4 || type == kIpv6) return Layer::kIp;
  return type == kBridgedEthernet ? Layer::kEthernet : Layer::kOther;
}

// Types II and III, which their version tells apart.
Layer DecodeErspan(Packet& packet) {
  if (packet.bytes.size() < 12) return Layer::kOther;
  packet.cut_by_tunnel |= (*packet.at(2) & 0x04) != 0;
  if (*packet.at(0) >> 4 != 2) return After(8, Layer::kEthernet, packet);
  const bool carries_ip = (*packet.at(10) >> 2 & 31) == 2;
  const bool has_subheader = (*packet.at(11) & 1) != 0;
  return After(has_subheader ? 20 : 12, carries_ip ? Layer::kIp : Layer::kEthernet, packet);
}

Layer DecodeGre(Packet& packet, bool marked) {
  constexpr uint8_t kChecksum = 0x80, kKey = 0x20, kSequence = 0x10;
  constexpr uint16_t kErspan = 0x88BE, kErspan3 = 0x22EB, kSpectrumMirror = 0x8949;
  if (packet.bytes.size() < 4) return Layer::kOther;
  const unsigned options = *packet.at(0) & (kChecksum | kKey | kSequence);
  const uint16_t type = Big16(packet.at(2));
  if (!Skip(packet, 4 + 4 * std::popcount(options))) return Layer::kOther;
  // Type I has neither a sequence number nor a header.
  if (type == kErspan && (options & kSequence) == 0) return Layer::kEthernet;
  if (type == kErspan || type == kErspan3) return DecodeErspan(packet);
  if (type == kSpectrumMirror) return After(22, Layer::kEthernet, packet);
  packet.tunnel_marked |= marked;
  return TunnelledLayer(type);
}

// `marked` says that the outer header has a congestion mark. An overlay passes it on to the packet
// inside, while a mirror's tunnel is no part of that packet's path.
[[gnu::noinline]] Layer DecodeTunnel(Packet& packet, uint8_t protocol, bool marked) {
  constexpr uint16_t kVxlan = 4789, kLinuxVxlan = 8472, kGeneve = 6081;
  if (protocol == kRoutingHeader && packet.bytes.size() >= 2) {
    protocol = *packet.at(0);
    if (!Skip(packet, 8 + 8 * *packet.at(1))) return Layer::kOther;
  }
  if (protocol == kGre) return DecodeGre(packet, marked);
  packet.tunnel_marked |= marked;
  if (protocol == kIpv4InIp || protocol == kIpv6InIp) return Layer::kIp;
  if (protocol != kUdp || packet.bytes.size() < kUdpSize + 8) return Layer::kOther;
  const uint16_t port = Big16(packet.at(2));
  if (port == kVxlan || port == kLinuxVxlan) return After(kUdpSize + 8, Layer::kEthernet, packet);
  if (port != kGeneve) return Layer::kOther;
  const uint32_t options = 4 * (*packet.at(kUdpSize) & 0x3F);
  return After(kUdpSize + 8 + options, TunnelledLayer(Big16(packet.at(kUdpSize + 2))), packet);
}

Layer DecodeIp(Packet& packet) {
  constexpr uint32_t kShortestIpv4 = 20;
  constexpr uint16_t kMoreFragments = 0x2000;
  if (packet.bytes.size() < kShortestIpv4) return Layer::kOther;
  const unsigned version = *packet.at(0) >> 4;
  const bool is_v6 = version == 6;
  const uint32_t header_size = is_v6 ? kGrhSize : (*packet.at(0) & 15) * 4;
  const uint16_t fragment = is_v6 ? 0 : Big16(packet.at(6));
  const bool later_fragment = (fragment & (kMoreFragments - 1)) != 0;
  if ((!is_v6 && version != 4) || header_size < kShortestIpv4 || later_fragment ||
      packet.bytes.size() < header_size + 4) {
    return Layer::kOther;
  }
  const uint8_t protocol = *packet.at(is_v6 ? 6 : 9);
  packet.carrier = is_v6 ? Carrier::kRoceIpv6 : Carrier::kRoceIpv4;
  if (protocol == kUdp && Big16(packet.at(header_size + 2)) == kRoceV2Port) {
    packet.size = is_v6 ? kGrhSize + Big16(packet.at(4)) : Big16(packet.at(2));
    packet.bth = header_size + kUdpSize;
    return Layer::kRdma;
  }
  packet.cut_by_tunnel |= (fragment & kMoreFragments) != 0;
  const bool marked = (packet.traffic_class() & 3) == 3;
  return Skip(packet, header_size) ? DecodeTunnel(packet, protocol, marked) : Layer::kOther;
}

Layer DecodeRoceV1(Packet& packet) {
  if (packet.bytes.size() < 6) return Layer::kOther;
  packet.carrier = Carrier::kRoceV1;
  packet.has_grh = true;
  packet.bth = kGrhSize;
  packet.size = kGrhSize + Big16(packet.at(4));
  return Layer::kRdma;
}

// For a link header of `header_size` bytes that holds an EtherType.
Layer DecodeEtherType(Packet& packet, uint32_t type_offset, uint32_t header_size) {
  for (;; type_offset = 2, header_size = 4) {
    const uint8_t* header = packet.at(0);
    if (!Skip(packet, header_size)) return Layer::kOther;
    const uint16_t type = Big16(header + type_offset);
    if (type == kIpv4 || type == kIpv6) return Layer::kIp;
    if (type == 0x8915) return DecodeRoceV1(packet);
    packet.is_mac_control = type == 0x8808;
    const bool vlan_tag = type == 0x8100 || type == 0x88A8 || type == 0x9100;
    if (!vlan_tag || packet.bytes.empty()) return Layer::kOther;
    packet.vlan_priority = *packet.at(0) >> 5;
  }
}

bool DecodeFrom(Layer layer, Packet& packet) {
  for (int tunnels = 0; tunnels <= kMostTunnels; ++tunnels) {
    if (layer == Layer::kEthernet) layer = DecodeEtherType(packet, 12, 14);
    if (layer == Layer::kIp) layer = DecodeIp(packet);
    if (layer <= Layer::kRdma) break;
    packet.vlan_priority = 0;
  }
  return layer == Layer::kRdma;
}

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
      return ethernet && DecodeFrom(Layer::kEthernet, packet);
  }
}

}  // namespace

[[gnu::flatten]] bool Decode(const Frame& frame, Packet& packet) {
  packet = {.wire_size = frame.wire_size, .bytes = frame.bytes};
  switch (static_cast<LinkType>(frame.link_type)) {
    case LinkType::kEthernet:
      return DecodeFrom(Layer::kEthernet, packet);
    case LinkType::kLinuxCooked:
      return DecodeFrom(DecodeEtherType(packet, 14, 16), packet);
    case LinkType::kLinuxCooked2:
      return DecodeFrom(DecodeEtherType(packet, 0, 20), packet);
    case LinkType::kOldRawIp:
    case LinkType::kRawIp:
    case LinkType::kIpv4:
    case LinkType::kIpv6:
      return DecodeFrom(Layer::kIp, packet);
    case LinkType::kInfiniBand:
      return DecodeLrh(packet, Carrier::kInfiniBand);
    case LinkType::kErf:
      return DecodeErf(packet);
    default:
      return false;
  }
}

std::optional<Pause> PauseOf(const Packet& decoded) {
  constexpr uint16_t kWholeLink = 0x0001, kByPriority = 0x0101;
  if (!decoded.is_mac_control || decoded.bytes.size() < 4) return {};
  Pause pause;
  const uint16_t opcode = Big16(decoded.at(0));
  if (opcode == kWholeLink) {
    pause.fill(Big16(decoded.at(2)));
    return pause;
  }
  if (opcode != kByPriority || decoded.bytes.size() < 4 + 2 * pause.size()) return {};
  for (uint32_t priority = 0; priority < pause.size(); ++priority) {
    if ((*decoded.at(3) >> priority & 1) != 0)
      pause[priority] = Big16(decoded.at(4 + 2 * priority));
  }
  return pause;
}

}  // namespace ibverify::capture
