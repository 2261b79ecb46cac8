// The SA's path records, against the routes that the switches hold.
#pragma once

#include "hw_tests/scenarios/sa_client.h"

namespace ibverify::scenarios {

// sa.paths, for one source port of the design: there is a record for each LID of each other host
// that it shares a partition with and has a route to, and none for one with which it shares none.
// Each has the right GID and a common P_Key, and an MTU and a rate that its route can carry.
// O(LIDs x hops).
Result CheckPathsFrom(PortId source, SaClient& sa, const Reach& reach, const Fabric& fabric);

// Asks for the SL of every path between hosts: one query for each host. Nothing if the SA lacks
// some, as between partitions, or the fabric is too large.
std::optional<PathSls> ReadPathSls(SaClient& sa, const Reach& reach, const Topology& topology);

}  // namespace ibverify::scenarios
