// Follows one packet down a multicast tree.
#pragma once

#include <optional>
#include <span>

#include "src/fabric/multicast/membership.h"
#include "src/fabric/multicast/multicast_tables.h"
#include "verify/trace/journey.h"

namespace ibverify {

// `groups` are those whose members should get the packet, where they are known. O(bits of the
// MLID).
Journey FollowTree(const Fabric& fabric, const MulticastTables& tables, PortId source, Mlid mlid,
                   std::optional<std::span<const Group>> groups, std::optional<unsigned> sl);

}  // namespace ibverify
