#include "verify/generators/fabrics.h"

#include <ostream>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/failures.h"
#include "src/fabric/generate/random.h"
#include "src/fabric/generate/tree_recipe.h"
#include "src/fabric/topology_builder.h"

namespace ibverify {
namespace {

// Unlike inRange, as varied in the first cases of a run as in the last.
rc::Gen<unsigned> Between(unsigned least, unsigned most) {
  return rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

// 0 half of the time.
unsigned Sometimes(unsigned most) { return *Between(0, 1) == 0 ? 0 : *Between(1, most); }

PgftShape DrawShape(bool full_bandwidth) {
  const unsigned levels = *Between(2, 4);
  const unsigned widest = levels == 2 ? 5 : 6 - levels;
  PgftShape shape{.up = {1}, .parallel = {1}};
  for (unsigned level = 1; level < levels; ++level) {
    const unsigned parents = *Between(full_bandwidth ? 1 : 2, widest);
    const unsigned cables = *Between(0, 3) == 3 || parents == 1 ? 2 : 1;
    // The cables that come up from below are children times their own parallel cables.
    const bool divides = parents * cables % shape.parallel.back() == 0;
    const unsigned fitting = (divides ? cables : shape.parallel.back());
    const unsigned children = parents * fitting / shape.parallel.back();
    shape.down.push_back(full_bandwidth ? children : std::max(2U, children + *Between(0, 2) - 1));
    shape.up.push_back(parents);
    shape.parallel.push_back(fitting);
  }
  shape.down.push_back(*Between(2, widest + 1));
  return shape;
}

}  // namespace

void showValue(const Topology& topology, std::ostream& out) {
  for (NodeId at = 0; at < topology.switch_count(); ++at) {
    out << '\n' << topology.NodeName(at) << ':';
    for (const Port& port : topology.PortsOf(at).subspan(1)) {
      out << ' '
          << (port.cabled() ? topology.node(topology.port(port.peer).node).description : "-");
    }
  }
}

namespace gen {

rc::Gen<Topology> HealthyFatTree() {
  return rc::gen::exec([] {
    return Build({.shape = DrawShape(/*full_bandwidth=*/true),
                  .seed = *Between(0, 1 << 20),
                  .scrambled = *Between(0, 3) > 0});
  });
}

rc::Gen<Topology> DegradedFatTree() {
  return rc::gen::exec([] {
    return Build({.shape = DrawShape(/*full_bandwidth=*/false),
                  .seed = *Between(0, 1 << 20),
                  .scrambled = *Between(0, 3) > 0,
                  .absent_hosts = Sometimes(6),
                  .emptied_leaves = Sometimes(1),
                  .dual_port_adapters = Sometimes(3),
                  .hosts_above_leaves = Sometimes(2),
                  .aggregation_nodes = *Between(0, 3) == 3,
                  .lmc = *Between(0, 3) == 3 ? *Between(1, 2) : 0,
                  .failed_switches = Sometimes(2),
                  .failed_cables = *Between(0, 6)});
  });
}

rc::Gen<Topology> CyclicFabric() {
  return rc::gen::exec([] {
    const unsigned kind = *Between(0, 2);
    const unsigned size = *Between(3, 5);
    const unsigned hosts = *Between(1, 2);
    if (kind == 0) return AssignLids(Ring(size + *Between(1, 3), hosts));
    if (kind == 1) return AssignLids(Torus({size, *Between(3, 5)}, hosts));
    return AssignLids(Dragonfly(size - 1, *Between(1, 2), hosts));
  });
}

rc::Gen<Topology> Shuffled(const Topology& topology) {
  return rc::gen::map(Between(0, 1 << 20), [topology](unsigned seed) {
    std::vector<PortId> ends;
    for (PortId id = 0; id < topology.ports().size(); ++id) {
      if (topology.port(id).cabled()) ends.push_back(id);
    }
    TopologyBuilder builder;
    for (const PortId id : Random(seed).Shuffled(ends)) {
      builder.AddCableEnd(FactsOf(topology, id), FactsOf(topology, topology.port(id).peer));
    }
    return builder.Build();
  });
}

}  // namespace gen
}  // namespace ibverify
