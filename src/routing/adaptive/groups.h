// Port groups for adaptive routing.
#pragma once

#include <vector>

#include "src/fabric/unicast_tables.h"
#include "src/routing/detours/turns.h"
#include "src/routing/tree/addresses.h"
#include "src/routing/tree/up_down_paths.h"

namespace ibverify::routing {

// For each switch, gives each host LID a group of all its ports on a shortest up/down
// path, if it has several and no other path is as short. Detours stay static. So does the entry at
// which one turns upwards, unless `turns` permits the turn into every port of the group; then no
// choice of ports closes a credit loop. O(switches x LIDs).
std::vector<AdaptiveGroups> MakeGroups(const UpDownPaths& paths, const Addresses& addresses,
                                       const UnicastTables& tables, Turns& turns);

}  // namespace ibverify::routing
