#include "verify/packets/flow_key.h"

#include <arpa/inet.h>
#include <fmt/format.h>

namespace ibverify::packets {
namespace {

std::string NameOf(const Endpoints::Address& address, Endpoints::Kind kind) {
  if (kind == Endpoints::kLid) return fmt::format("lid {}", address[0]);
  const auto ipv4 = static_cast<uint32_t>(address[0]);
  std::array<char, INET6_ADDRSTRLEN> text{};
  return kind == Endpoints::kIpv4 ? inet_ntop(AF_INET, &ipv4, text.data(), text.size())
                                  : inet_ntop(AF_INET6, address.data(), text.data(), text.size());
}

}  // namespace

std::string FlowKey::Name() const {
  if (ends.kind == Endpoints::kUnknown) return "no whole BTH";
  return fmt::format("{} to {} QP {:#x}", NameOf(ends.source, ends.kind),
                     NameOf(ends.destination, ends.kind), qp);
}

}  // namespace ibverify::packets
