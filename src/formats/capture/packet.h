// A view of one RDMA packet in a captured frame.
#pragma once

#include <cstdint>
#include <span>

#include "src/formats/capture/byte_order.h"
#include "src/formats/capture/opcode.h"

namespace ibverify::capture {

enum class Carrier : uint8_t { kRoceIpv4, kRoceIpv6, kRoceV1, kInfiniBand, kOpa9B, kOpa16B };

inline constexpr uint32_t kLrhSize = 8;
inline constexpr uint32_t k16BHeaderSize = 16;
inline constexpr uint32_t kGrhSize = 40;
inline constexpr uint32_t kUdpSize = 8;
inline constexpr uint32_t kBthSize = 12;
inline constexpr uint32_t kIcrcSize = 4;

// Offsets and sizes count from the first header that the ICRC covers: the LRH,
// the 16B header, RoCEv1's GRH or RoCEv2's IP header.
struct Packet {
  Carrier carrier = Carrier::kRoceIpv4;
  bool has_grh = false;
  bool leaving_host = false;   // Taken in an Omni-Path driver, before the adapter saw it.
  bool cut_by_tunnel = false;  // The mirror's header says so, or the tunnel's packet is a fragment.
  bool tunnel_marked = false;  // An overlay's outer header has ECN's congestion mark.
  bool is_mac_control = false;  // No RDMA packet: `bytes` start at the opcode of a pause frame.
  uint8_t vlan_priority = 0;
  uint32_t bth = 0;
  uint32_t size = 0;       // As the outermost length field gives it.
  uint32_t wire_size = 0;  // As the capture gives it, with any VCRC, FCS or Ethernet padding.
  std::span<const uint8_t> bytes;  // Those that were captured.

  const uint8_t* at(uint32_t offset) const { return bytes.data() + offset; }
  bool is_opa() const { return carrier >= Carrier::kOpa9B; }
  bool is_16b() const { return carrier == Carrier::kOpa16B; }
  bool has_lids() const { return carrier >= Carrier::kInfiniBand; }
  // The ICRC, and in 16B the tail byte after it.
  uint32_t trailer_size() const { return kIcrcSize + is_16b(); }

  // The DSCP and ECN bits. Needs !has_lids().
  uint8_t traffic_class() const {
    return carrier == Carrier::kRoceIpv4 ? *at(1) : Big16(at(0)) >> 4;
  }

  // These need has_lids().
  uint32_t dlid() const {
    return is_16b() ? (Little32(at(4)) & 0xFFFFF) | (*at(9) >> 4) << 20 : Big16(at(2));
  }
  uint32_t slid() const {
    return is_16b() ? (Little32(at(0)) & 0xFFFFF) | (*at(9) & 15) << 20 : Big16(at(6));
  }

  bool shows_bth() const { return bytes.size() >= bth + kBthSize; }
  // These need shows_bth().
  const uint8_t* grh() const { return at(bth - kGrhSize); }
  uint8_t code() const { return *at(bth); }
  const Opcode& opcode() const { return kOpcodes[code()]; }
  uint32_t pad() const { return *at(bth + 1) >> 4 & (is_16b() ? 7 : 3); }
  uint32_t destination_qp() const { return Big32(at(bth + 4)) & 0xFFFFFF; }
  uint32_t psn() const { return Big32(at(bth + 8)) & 0xFFFFFF; }
  bool requests_ack() const { return (*at(bth + 8) & 0x80) != 0; }
  // A switch found it in a congested queue: ECN on RoCEv2, FECN on InfiniBand.
  bool met_congestion() const {
    if (has_lids()) return !is_16b() && (*at(bth + 4) & 0x80) != 0;
    return tunnel_marked || (carrier != Carrier::kRoceV1 && (traffic_class() & 3) == 3);
  }
  // It asks its destination to send more slowly: a CNP, or BECN on InfiniBand.
  bool is_congestion_notice() const {
    return opcode().transport == Transport::kCnp ||
           (has_lids() && !is_16b() && (*at(bth + 4) & 0x40) != 0);
  }
  uint32_t payload_offset() const { return bth + kBthSize + opcode().extensions_size; }
  // Negative if the packet is too short for its own headers.
  int payload_size() const {
    return static_cast<int>(size - trailer_size() - pad() - payload_offset());
  }

  bool shows_extensions() const { return bytes.size() >= payload_offset(); }
  // These need shows_extensions() and an opcode that has the header.
  uint64_t remote_address() const { return Big64(at(bth + kBthSize + opcode().reth_offset)); }
  uint32_t dma_length() const { return Big32(at(bth + kBthSize + opcode().reth_offset + 12)); }
  uint8_t syndrome() const { return *at(bth + kBthSize); }
};

}  // namespace ibverify::capture
