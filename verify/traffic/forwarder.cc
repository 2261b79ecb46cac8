#include "verify/traffic/forwarder.h"

#include "src/fabric/distances/switch_distances.h"

namespace ibverify {

Forwarder::Forwarder(const Fabric& fabric) : topology_(fabric.topology) {
  for (NodeId at = 0; at < topology_.switch_count(); ++at) {
    const Node& node = topology_.node(at);
    switches_.push_back({fabric.unicast->row(at).data(), node.first_port, node.port_count});
  }
  for (PortId port = 0; port < topology_.switch_port_count(); ++port) {
    next_.push_back(SwitchBehind(topology_, port));
  }
}

Forwarder::Host Forwarder::HostAt(PortId port) const {
  const NodeId at = SwitchBehind(topology_, port);
  const Lid lid = topology_.port(port).lid;
  if (at == kNone || topology_.PortAt(lid) != port) return {};
  return {at, topology_.port(port).peer, lid};
}

}  // namespace ibverify
