#include "src/routing/tree/addresses.h"

namespace ibverify::routing {

std::vector<Address> Addresses(const SwitchGraph& graph) {
  const Topology& topology = graph.topology();
  std::vector<Address> addresses(Raw(topology.top_lid()) + 1U);
  for (unsigned lid = 1; lid < addresses.size(); ++lid) {
    const PortId id = topology.PortAt(static_cast<Lid>(lid));
    const NodeId at = id == kNone ? kNone : graph.SwitchOf(id);
    if (at == kNone) continue;
    const Port& port = topology.port(id);
    if (port.node == at) {
      addresses[lid] = {Address::Kind::kSwitch, 0, at};
    } else {
      const bool host = !topology.node(port.node).aggregation;
      addresses[lid] = {host ? Address::Kind::kHost : Address::Kind::kAggregationNode,
                        topology.port(port.peer).number, at};
    }
  }
  return addresses;
}

}  // namespace ibverify::routing
