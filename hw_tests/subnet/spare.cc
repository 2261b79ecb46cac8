#include "hw_tests/subnet/spare.h"

#include <algorithm>
#include <set>

#include "src/fabric/generate/failures.h"

namespace ibverify {

bool InOnePiece(const Topology& topology) {
  std::set<NodeId> reached{topology.port(topology.hosts()[0]).node};
  std::vector<NodeId> pending(reached.begin(), reached.end());
  while (!pending.empty()) {
    const NodeId at = pending.back();
    pending.pop_back();
    for (const Port& port : topology.PortsOf(at)) {
      if (!port.cabled()) continue;
      const NodeId next = topology.port(port.peer).node;
      if (reached.insert(next).second && topology.IsSwitch(next)) pending.push_back(next);
    }
  }
  return std::ranges::all_of(topology.ports(), [&](const Port& port) {
    return !port.cabled() || reached.contains(port.node);
  });
}

bool IsSpare(const Topology& topology, PortId cable) {
  const Topology without = topology.Unplugged({&cable, 1});
  const auto keeps_a_cable = [&](PortId end) {
    return std::ranges::any_of(without.PortsOf(topology.port(end).node), &Port::cabled);
  };
  return topology.IsSwitch(topology.Neighbour(cable)) && keeps_a_cable(cable) &&
         keeps_a_cable(topology.port(cable).peer) && InOnePiece(without);
}

std::optional<PortId> AnySpareCable(const Topology& topology) {
  for (const PortId cable : SwitchCables(topology)) {
    if (IsSpare(topology, cable)) return cable;
  }
  return std::nullopt;
}

std::vector<PortId> AnySpareSwitch(const Topology& topology) {
  for (NodeId at = topology.switch_count(); at-- > 0;) {
    std::vector<PortId> ends;
    for (const Port& port : topology.PortsOf(at)) {
      if (port.cabled()) ends.push_back(topology.PortOf(at, port.number));
    }
    const Topology without = topology.Unplugged(ends);
    if (without.hosts().size() == topology.hosts().size() && InOnePiece(without)) return ends;
  }
  return {};
}

}  // namespace ibverify
