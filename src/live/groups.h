// Asks the subnet administrator who has joined which multicast group.
#pragma once

#include <optional>

#include "src/fabric/multicast/membership.h"
#include "src/live/discovery.h"

namespace ibverify {

// OpenSM's, unless its sa_key option says otherwise.
inline constexpr uint64_t kDefaultSaKey = 1;

// An SA names members only to a query with its key. Empty unless all are known.
std::optional<Membership> ReadMembership(MadPort& port, const Discovery& fabric, uint64_t sa_key);

}  // namespace ibverify
