#include "verify/traffic/forwarder.h"

#include <numeric>

#include "src/fabric/distances/switch_distances.h"

namespace ibverify {

Forwarder::Forwarder(const Fabric& fabric)
    : topology_(fabric.topology), columns_(Raw(topology_.top_lid()) + 1U) {
  std::iota(columns_.begin(), columns_.end(), 0);
  for (NodeId at = 0; at < topology_.switch_count(); ++at) {
    const Node& node = topology_.node(at);
    switches_.push_back({fabric.unicast->row(at).data(), node.first_port, node.port_count});
  }
  for (PortId port = 0; port < topology_.switch_port_count(); ++port) {
    next_.push_back(SwitchBehind(topology_, port));
  }
}

Forwarder::Forwarder(const Fabric& fabric, std::span<const PortId> destinations)
    : Forwarder(fabric) {
  std::vector<uint32_t> lids{0};  // A host that cannot be reached has column 0.
  for (const PortId port : destinations) {
    const uint32_t lid = port == kNone ? 0 : HostAt(port).column;
    if (lid != 0) lids.push_back(lid);
  }
  for (uint32_t column = 0; column < lids.size(); ++column) columns_[lids[column]] = column;
  copied_.resize(switches_.size() * lids.size());
  for (PortNum* entry = copied_.data(); Switch & each : switches_) {
    const PortNum* const row = std::exchange(each.table, entry);
    for (const uint32_t lid : lids) *entry++ = row[lid];
  }
}

Forwarder::Host Forwarder::HostAt(PortId port) const {
  const NodeId at = SwitchBehind(topology_, port);
  const Lid lid = topology_.port(port).lid;
  if (at == kNone || topology_.PortAt(lid) != port) return {};
  return {at, topology_.port(port).peer, columns_[Raw(lid)]};
}

}  // namespace ibverify
