#include "verify/traffic/static_routes.h"

#include <numeric>

namespace ibverify {

StaticRoutes::StaticRoutes(const Fabric& fabric, std::span<const PortId> destinations)
    : topology_(fabric.topology), graph_(topology_), columns_(Raw(topology_.top_lid()) + 1U) {
  std::iota(columns_.begin(), columns_.end(), 0);
  std::vector<uint32_t> lids{0};  // A host that cannot be reached has column 0.
  for (const PortId port : destinations) {
    const uint32_t lid = port == kNone ? 0 : HostAt(port).column;
    if (lid != 0) lids.push_back(lid);
  }
  for (uint32_t column = 0; column < lids.size(); ++column) columns_[lids[column]] = column;
  copied_.resize(topology_.switch_count() * lids.size());
  PortNum* entry = copied_.data();
  for (NodeId at = 0; at < topology_.switch_count(); ++at) {
    switches_.push_back({entry, topology_.node(at).first_port, topology_.node(at).port_count});
    const PortNum* const row = fabric.unicast->row(at).data();
    for (const uint32_t lid : lids) *entry++ = row[lid];
  }
}

StaticRoutes::Host StaticRoutes::HostAt(PortId port) const {
  const NodeId at = graph_.SwitchOf(port);
  const Lid lid = topology_.port(port).lid;
  if (at == kNone || topology_.PortAt(lid) != port) return {};
  return {at, topology_.port(port).peer, columns_[Raw(lid)]};
}

}  // namespace ibverify
