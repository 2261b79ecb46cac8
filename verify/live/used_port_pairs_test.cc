#include "verify/live/used_port_pairs.h"

#include <gtest/gtest.h>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/random.h"
#include "src/fabric/generate/shapes.h"

namespace ibverify {
namespace {

// Follows one packet, for long enough to go round any loop.
void Walk(const Fabric& fabric, PortId entry, Lid lid, PortPairs& pairs) {
  const Topology& topology = fabric.topology;
  for (size_t hops = 0; hops <= topology.switch_count() && entry < pairs.size(); ++hops) {
    const Port& input = topology.port(entry);
    const PortId exit = topology.PortOf(input.node, fabric.unicast->Get(input.node, lid));
    if (exit == kNone) return;
    if (input.number != 0) pairs[exit].Add(input.number);
    entry = topology.port(exit).peer;
  }
}

TEST(UsedPortPairs, AreThoseThatWalkingEveryRouteMeets) {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    Fabric fabric{.topology = AssignLids(Pgft({{2, 2, 2}, {1, 2, 2}}))};
    const Topology& topology = fabric.topology;
    UnicastTables& tables = fabric.unicast.emplace(topology.switch_count(), topology.top_lid());
    Random random(seed);
    for (NodeId at = 0; at < topology.switch_count(); ++at) {
      // Many entries are empty, or every pair would be in use.
      for (PortNum& entry : tables.row(at).subspan(1)) entry = random.Below(6 + seed / 5);
    }
    const PortId local = topology.hosts()[seed % 8];
    PortPairs expected(topology.switch_port_count());
    for (Lid lid{1}; lid <= topology.top_lid(); lid = lid + 1) {
      for (const PortId host : topology.hosts()) {
        Walk(fabric, topology.port(host).peer, lid, expected);
      }
    }
    for (NodeId at = 0; at < topology.switch_count(); ++at) {
      Walk(fabric, topology.PortOf(at, 0), topology.port(local).lid, expected);
    }
    EXPECT_TRUE(UsedPortPairs(fabric, local) == expected) << seed;
  }
}

}  // namespace
}  // namespace ibverify
