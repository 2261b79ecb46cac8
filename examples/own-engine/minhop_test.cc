#include "verify/generators/fabrics.h"
#include "verify/matchers/matchers.h"

namespace ibverify {

// Searches breadth first from each LID, and routes back along the way that it came.
Fabric MinHop(const Topology& net) {
  UnicastTables tables(net.switch_count(), net.top_lid());
  for (Lid lid{1}; lid <= net.top_lid(); lid = lid + 1) {
    const PortId owner = net.PortAt(lid);
    if (owner == kNone) continue;
    std::vector exits{net.port(owner).cabled() ? net.port(owner).peer : owner};
    for (size_t i = 0; i < exits.size(); ++i) {
      const Port& exit = net.port(exits[i]);
      if (!net.IsSwitch(exit.node) || tables.Get(exit.node, lid) != kNoRoute) continue;
      tables.Set(exit.node, lid, exit.number);
      for (const Port& port : net.PortsOf(exit.node))
        if (port.cabled()) exits.push_back(port.peer);
    }
  }
  return {.topology = net, .unicast = tables};
}

// Fails: shortest paths around a ring can deadlock.
RC_GTEST_PROP(MinHop, RoutesRingsAndTori, ()) {
  RC_ASSERT_PASSES(MinHop(*gen::CyclicFabric()), "route.*");
}

}  // namespace ibverify
