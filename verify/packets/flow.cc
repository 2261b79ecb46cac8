#include "verify/packets/flow.h"

#include <arpa/inet.h>
#include <fmt/format.h>

namespace ibverify::packets {
namespace {

using capture::LoadNative;

std::string NameOf(const Endpoints::Address& address, Endpoints::Kind kind) {
  if (kind == Endpoints::kLid) return fmt::format("lid {}", address[0]);
  const auto ipv4 = static_cast<uint32_t>(address[0]);
  std::array<char, INET6_ADDRSTRLEN> text{};
  return kind == Endpoints::kIpv4 ? inet_ntop(AF_INET, &ipv4, text.data(), text.size())
                                  : inet_ntop(AF_INET6, address.data(), text.data(), text.size());
}

Endpoints EndpointsOf(const capture::Packet& packet) {
  if (packet.carrier == capture::Carrier::kRoceIpv4) {
    return {{LoadNative<uint32_t>(packet.at(12))},
            {LoadNative<uint32_t>(packet.at(16))},
            Endpoints::kIpv4};
  }
  if (packet.has_lids() && !packet.has_grh) {
    return {{packet.slid()}, {packet.dlid()}, Endpoints::kLid};
  }
  // A GRH has the layout of an IPv6 header.
  const uint8_t* header = packet.has_grh ? packet.grh() : packet.at(0);
  return {LoadNative<Endpoints::Address>(header + 8), LoadNative<Endpoints::Address>(header + 24),
          Endpoints::kGid};
}

}  // namespace

FlowKey FlowKey::Of(const capture::Packet& packet) {
  if (!packet.shows_bth()) return {};
  return {EndpointsOf(packet), packet.destination_qp()};
}

std::string FlowKey::Name() const {
  if (ends.kind == Endpoints::kUnknown) return "no whole BTH";
  return fmt::format("{} to {} QP {:#x}", NameOf(ends.source, ends.kind),
                     NameOf(ends.destination, ends.kind), qp);
}

}  // namespace ibverify::packets
