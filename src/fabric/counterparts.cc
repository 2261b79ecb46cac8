#include "src/fabric/counterparts.h"

namespace ibverify {

Counterparts::Counterparts(const Topology& from, const Topology& to)
    : from(from), to(to), ports_(from.ports().size(), kNone) {
  for (NodeId id = 0; id < from.nodes().size(); ++id) {
    const NodeId twin = to.FindNode(from.node(id).guid);
    const bool same_kind = twin != kNone && from.IsSwitch(id) == to.IsSwitch(twin);
    for (const Port& port : from.PortsOf(id)) {
      PortId found = same_kind ? to.PortOf(twin, port.number) : kNone;
      // Some formats know an adapter by its port's GUID alone.
      if (!from.IsSwitch(id) && port.cabled() && (found == kNone || !to.port(found).cabled())) {
        found = to.FindPort(port.guid);
        if (found != kNone && to.IsSwitch(to.port(found).node)) found = kNone;
      }
      ports_[from.PortOf(id, port.number)] = found;
    }
  }
}

NodeId Counterparts::OfSwitch(NodeId at) const {
  const PortId twin = ports_[from.PortOf(at, 0)];
  return twin == kNone ? kNone : to.port(twin).node;
}

bool Counterparts::HasCable(PortId port) const {
  const PortId twin = ports_[port];
  return twin != kNone && to.port(twin).cabled() &&
         to.port(twin).peer == ports_[from.port(port).peer];
}

bool Counterparts::CableDiffers(PortId port) const {
  return from.port(port).cabled() &&
         (!HasCable(port) || to.CarriesData(ports_[port]) != from.CarriesData(port));
}

}  // namespace ibverify
