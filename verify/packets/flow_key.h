// What tells one flow from another.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "src/formats/capture/packet.h"

namespace ibverify::packets {

struct Endpoints {
  enum Kind : uint32_t { kUnknown, kLid, kIpv4, kGid };
  using Address = std::array<uint64_t, 2>;

  Address source{};
  Address destination{};
  Kind kind = kUnknown;

  Endpoints Reversed() const { return {destination, source, kind}; }
  auto operator<=>(const Endpoints&) const = default;
};

struct FlowKey {
  Endpoints ends;
  uint32_t qp = 0;

  // For a key that is still empty, as that of packets that end before their BTH stays.
  void SetTo(const capture::Packet& packet) {
    using capture::LoadNative;
    qp = packet.destination_qp();
    if (packet.carrier == capture::Carrier::kRoceIpv4) {
      ends.kind = Endpoints::kIpv4;
      ends.source[0] = LoadNative<uint32_t>(packet.at(12));
      ends.destination[0] = LoadNative<uint32_t>(packet.at(16));
    } else if (packet.has_lids() && !packet.has_grh) {
      ends = {{packet.slid()}, {packet.dlid()}, Endpoints::kLid};
    } else {
      // A GRH has the layout of an IPv6 header.
      const uint8_t* header = packet.has_grh ? packet.grh() : packet.at(0);
      ends = {LoadNative<Endpoints::Address>(header + 8),
              LoadNative<Endpoints::Address>(header + 24), Endpoints::kGid};
    }
  }
  // "192.0.2.1 to 192.0.2.2 QP 0x11"
  std::string Name() const;
  // Word by word: memcmp stalls on a key that was stored a moment ago.
  bool operator==(const FlowKey& other) const {
    const Endpoints& theirs = other.ends;
    return qp == other.qp && ends.kind == theirs.kind && ends.source[0] == theirs.source[0] &&
           ends.source[1] == theirs.source[1] && ends.destination[0] == theirs.destination[0] &&
           ends.destination[1] == theirs.destination[1];
  }
};

}  // namespace ibverify::packets
