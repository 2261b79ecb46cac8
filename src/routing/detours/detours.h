// Routes between end ports that no up/down path joins: hosts on two different
// spines, or on leaves whose damage has left them no spine in common.
#pragma once

#include "src/fabric/unicast_tables.h"
#include "src/routing/tree/addresses.h"
#include "src/routing/tree/up_down_paths.h"

namespace ibverify::routing {

// The switches to turn at, best first: low ones, with the most switches above them.
std::vector<NodeId> Pivots(const UpDownPaths& paths);

// `tables` must have every entry that is on an up/down path. Of the others,
// this replaces those that end ports would use, by detours that close no credit
// loop or else by kNoRoute. Hosts are served before aggregation nodes, which
// get no detours to each other. Returns whether all hosts that cables join have routes.
bool AddDetours(const UpDownPaths& paths, std::span<const Address> addresses,
                UnicastTables& tables);

}  // namespace ibverify::routing
