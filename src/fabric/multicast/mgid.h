// The 128-bit name of a multicast group.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace ibverify {

struct Gid {
  uint64_t high = 0;
  uint64_t low = 0;  // Of a port's GID, its GUID.

  auto operator<=>(const Gid&) const = default;
  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Gid& gid) {
    return Hash::combine(std::move(hash), gid.high, gid.low);
  }
};
using Mgid = Gid;

// Both use IPv6 notation: "ff12:401b:ffff::1".
std::optional<Gid> ParseGid(std::string_view text);
std::string Name(Gid gid);

constexpr bool IsMulticast(Gid gid) { return gid.high >> 56 == 0xFF; }
constexpr unsigned ScopeOf(Mgid mgid) { return (mgid.high >> 48) & 0xF; }

// IPv4 and IPv6 groups carry their P_Key in the MGID.
std::optional<uint16_t> IpoibPkeyOf(Mgid mgid);

// The solicited-node groups that may share an MLID.
struct SolicitedNodeClass {
  uint16_t pkey = 0;
  uint8_t scope = 0;

  auto operator<=>(const SolicitedNodeClass&) const = default;
};

// The class of ff1Z:601b:XXXX::1:ffYY:YYYY, with scope Z and P_Key XXXX. Other MGIDs have none.
std::optional<SolicitedNodeClass> SolicitedNodeClassOf(Mgid mgid);

}  // namespace ibverify
