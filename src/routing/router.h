// The reference router for fat trees, whole or damaged.
#pragma once

#include <cstdint>
#include <vector>

#include "src/fabric/fabric.h"

namespace ibverify {

enum class Engine : uint8_t {
  kBalanced,  // Stays near the lower bound of congestion on damaged trees too.
  kFtree,     // Balances by counters, in the manner of OpenSM's ftree.
};

struct RouteOptions {
  Engine engine = Engine::kBalanced;
  // The top switches. Left empty, the router ranks the tree itself.
  std::vector<NodeId> roots;
  // An earlier state, with its tables, to change as little as balance allows.
  const Fabric* previous = nullptr;
  // Also makes port groups for adaptive routing. The static tables stay the same.
  bool adaptive = false;
};

struct Routing {
  UnicastTables tables;
  std::vector<AdaptiveGroups> groups;  // By switch, if they were asked for.
  // The order of hosts in which shifts meet the least congestion; kNone is an idle slot.
  std::vector<PortId> ca_order;
  unsigned levels = 0;         // From the leaves up.
  uint32_t unused_cables = 0;  // Those that join two switches of one level.
  // The damage left some hosts or switches no safe route, but for ranking the tree from one leaf.
  bool hung_from_a_leaf = false;
  // Those for which no safe route to or from some host was found, though cables join them.
  // There are none unless `roots` are given.
  std::vector<NodeId> unreached_switches;
  uint64_t changed_entries = 0;  // Since `previous`.
};

// Routes every LID that `topology` has: see PrepareForRouting(). All the routes
// together, with those to and from switches and every adaptive choice, form no
// credit loop on one VL. Each host gets a route to and from every host and switch that
// cables join it to, unless `roots` rule it out. Each XDR plane is routed on its own. The result
// does not depend on the thread count. Throws InputError on a fabric that is no tree. O(switches x
// LIDs) on a whole tree.
Routing Route(const Topology& topology, const RouteOptions& options = {});

}  // namespace ibverify
