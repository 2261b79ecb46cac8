// Spanning trees of the switches from which every multicast tree is cut.
#pragma once

#include <vector>

#include "src/fabric/topology.h"
#include "src/fabric/unicast_tables.h"

namespace ibverify {

// A forest where the fabric is split, or where no cable to some switch is safe.
struct SpanningTree {
  std::vector<PortId> uplinks;  // By switch: its port to its parent; kNone at a root.
  std::vector<NodeId> roots;    // By switch.
};

inline constexpr unsigned kSpanningTreeCount = 16;

// Trees that prefer different cables. All their turns, in both directions,
// together with those of the unicast routes, close no credit loop on one VL, so
// neither can any set of subtrees. Depends on GUIDs and port numbers alone.
// Throws InputError if the unicast routes have such a loop themselves.
// O(switches x LIDs).
std::vector<SpanningTree> PlanSpanningTrees(const Topology& topology, const UnicastTables& unicast);

}  // namespace ibverify
