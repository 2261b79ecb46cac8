#include "verify/live/used_port_pairs.h"

#include "verify/forwarding/route_tree.h"

namespace ibverify {
namespace {

void AddPlane(const Forwarding& plane, PortId local, PortPairs& pairs) {
  const Topology& topology = plane.topology();
  const auto input_from = [&](PortId exit) {
    return topology.port(topology.port(exit).peer).number;
  };
  std::vector<bool> is_first_hop(pairs.size());
  RouteTree tree(plane);
  for (const Destination& destination : plane.Destinations()) {
    if (destination.lid == kNoLid) continue;
    tree.SetDestination(destination);
    for (const Forwarding::Ingress& ingress : plane.ingresses()) {
      if (const PortId exit = tree.From(ingress.at).exit; exit != kNone) is_first_hop[exit] = true;
    }
    if (destination.port == local) {
      for (NodeId at = 0; at < topology.switch_count(); ++at) tree.From(at);
    }
    for (const NodeId at : tree.order()) {
      const RouteTree::Step& step = tree[at];
      if (step.next == kNone || tree[step.next].exit == kNone) continue;
      pairs[tree[step.next].exit].Add(input_from(step.exit));
    }
  }
  for (const Forwarding::Ingress& ingress : plane.ingresses()) {
    for (const Port& output : topology.PortsOf(ingress.at)) {
      const PortId exit = topology.PortOf(ingress.at, output.number);
      if (!is_first_hop[exit]) continue;
      for (const PortId sender : ingress.senders) pairs[exit].Add(input_from(sender));
    }
  }
}

}  // namespace

PortPairs UsedPortPairs(const Fabric& fabric, PortId local) {
  PortPairs pairs(fabric.topology.switch_port_count());
  for (const unsigned plane : PlanesOf(fabric.topology)) {
    AddPlane(Forwarding(fabric, plane), local, pairs);
  }
  return pairs;
}

}  // namespace ibverify
