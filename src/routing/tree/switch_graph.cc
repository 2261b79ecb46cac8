#include "src/routing/tree/switch_graph.h"

#include <algorithm>

#include "src/fabric/distances/switch_distances.h"

namespace ibverify::routing {

SwitchGraph::SwitchGraph(const Topology& topology)
    : topology_(topology), far_(topology.switch_port_count(), kNone), hosts_(size()) {
  ports_.reserve(far_.size());  // The groups point into it.
  for (NodeId at = 0; at < size(); ++at) {
    const size_t first = ports_.size();
    for (unsigned number = 1; number <= topology.node(at).port_count; ++number) {
      const PortId port = topology.PortOf(at, number);
      const NodeId peer = topology.Neighbour(port);
      if (peer == kNone || peer == at) continue;
      far_[port] = SwitchBehind(topology, port);
      if (far_[port] != kNone) ports_.push_back(port);
      if (!topology.IsSwitch(peer) && !topology.node(peer).aggregation) {
        hosts_[at].push_back(topology.port(port).peer);
      }
    }
    std::span<PortId> rest = std::span(ports_).subspan(first);
    std::ranges::sort(rest, {}, [&](PortId port) { return std::pair(far_[port], port); });
    first_group_.push_back(groups_.size());
    while (!rest.empty()) {
      const NodeId far = far_[rest.front()];
      size_t count = 1;
      while (count < rest.size() && far_[rest[count]] == far) ++count;
      groups_.push_back({static_cast<uint32_t>(groups_.size()), kNone, at, far, rest.first(count)});
      rest = rest.subspan(count);
    }
  }
  first_group_.push_back(groups_.size());
  // The groups that lead to a switch come in the order in which it lists their reverses.
  std::vector<uint32_t> next = first_group_;
  group_of_.resize(far_.size());
  for (PortGroup& group : groups_) {
    group.reverse = next[group.far]++;
    for (const PortId port : group.ports) group_of_[port] = &group;
  }
}

NodeId SwitchGraph::SwitchOf(PortId port) const {
  const NodeId owner = topology_.port(port).node;
  const NodeId found = topology_.IsSwitch(owner) ? owner : topology_.Neighbour(port);
  return topology_.IsSwitch(found) ? found : kNone;
}

}  // namespace ibverify::routing
