#include "src/fabric/multicast/mgid.h"

#include <arpa/inet.h>
#include <endian.h>

#include <array>

namespace ibverify {

std::optional<Gid> ParseGid(std::string_view text) {
  std::array<uint64_t, 2> wire{};
  if (inet_pton(AF_INET6, std::string(text).c_str(), wire.data()) != 1) return std::nullopt;
  return Gid{be64toh(wire[0]), be64toh(wire[1])};
}

std::string Name(Gid gid) {
  const std::array<uint64_t, 2> wire{htobe64(gid.high), htobe64(gid.low)};
  std::array<char, INET6_ADDRSTRLEN> text{};
  return inet_ntop(AF_INET6, wire.data(), text.data(), text.size());
}

std::optional<uint16_t> IpoibPkeyOf(Mgid mgid) {
  const uint16_t signature = mgid.high >> 32;
  if (signature != 0x401B && signature != 0x601B) return std::nullopt;
  return static_cast<uint16_t>(mgid.high >> 16);
}

std::optional<SolicitedNodeClass> SolicitedNodeClassOf(Mgid mgid) {
  constexpr Gid kMask{0xFFF0'FFFF'0000'FFFF, 0xFFFF'FFFF'FF00'0000};
  constexpr Gid kSignature{0xFF10'601B'0000'0000, 0x0000'0001'FF00'0000};
  if (Gid{mgid.high & kMask.high, mgid.low & kMask.low} != kSignature) return std::nullopt;
  return SolicitedNodeClass{.pkey = static_cast<uint16_t>(mgid.high >> 16),
                            .scope = static_cast<uint8_t>(ScopeOf(mgid))};
}

}  // namespace ibverify
