// Tells which multicast groups the registry may put on one MLID.
#pragma once

#include <compare>
#include <optional>

#include "src/fabric/multicast/mgid.h"

namespace ibverify {

// Groups with equal keys may share an MLID.
struct SharingKey {
  uint8_t scope = 0;
  uint16_t pkey = 0;

  auto operator<=>(const SharingKey&) const = default;
};

// Only IPv6 solicited-node groups have one: ff1Z:601b:XXXX::1:ffYY:YYYY, with scope Z and
// P_Key XXXX. The checker of shared MLIDs has a rule of its own, so no fault is common to both.
std::optional<SharingKey> SharingKeyOf(Mgid mgid);

}  // namespace ibverify
