// Asks the subnet administrator who has joined which multicast group.
#pragma once

#include <optional>

#include "src/fabric/multicast/membership.h"
#include "src/live/discovery.h"
#include "src/live/sa_client.h"

namespace ibverify {

// An SA names members only to a query with its key; without that, only the groups are
// known. Adds an MLID to `incomplete` if a member is not in the topology, or its query is not
// answered. Empty if the SA answers nothing.
std::optional<Membership> ReadMembership(SaClient& sa, const Discovery& fabric,
                                         std::set<Mlid>& incomplete);

}  // namespace ibverify
