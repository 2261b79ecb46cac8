#include "verify/forwarding/switch_graph.h"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace ibverify {

SwitchGraph::SwitchGraph(const Topology& topology)
    : topology_(&topology),
      switches_(topology.switch_count()),
      next_switch_(topology.switch_port_count(), kNone) {
  for (NodeId at = 0; at < topology.switch_count(); ++at) {
    Switch& here = switches_[at];
    here.first_link = links_.size();
    for (const Port& port : topology.PortsOf(at)) {
      const PortId exit = topology.PortOf(at, port.number);
      if (!topology.CarriesData(exit) || topology.JoinsPlanes(exit)) continue;
      here.working.Add(port.number);
      const NodeId far = topology.Neighbour(exit);
      if (topology.IsSwitch(far)) {
        next_switch_[exit] = far;
        links_.push_back({exit, far});
      } else if (!topology.node(far).aggregation) {
        ++here.host_count;
      }
    }
    here.link_count = links_.size() - here.first_link;
  }
}

NodeId SwitchGraph::SwitchOf(PortId port) const {
  if (port < topology_->switch_port_count()) return topology_->port(port).node;
  const NodeId far = topology_->Neighbour(port);
  return topology_->IsSwitch(far) && topology_->CarriesData(port) ? far : kNone;
}

DistancesToHosts::DistancesToHosts(const SwitchGraph& graph) : distances_(graph.switch_count()) {
  constexpr size_t kBatch = 64;
  std::vector<NodeId> targets;
  for (NodeId at = 0; at < graph.switch_count(); ++at) {
    if (graph.HostCount(at) > 0) targets.push_back(at);
  }
  tbb::parallel_for(size_t{0}, targets.size(), kBatch, [&](size_t first) {
    Measure(graph, std::span(targets).subspan(first, std::min(kBatch, targets.size() - first)));
  });
}

// A breadth-first search from all the targets at once, with a bit for each.
void DistancesToHosts::Measure(const SwitchGraph& graph, std::span<const NodeId> targets) {
  std::vector<uint64_t> seen(graph.switch_count());
  std::vector<uint64_t> arriving(graph.switch_count());
  std::vector<NodeId> reached(targets.begin(), targets.end());
  for (size_t bit = 0; bit < targets.size(); ++bit) {
    distances_[targets[bit]].assign(graph.switch_count(), kNoPath);
    seen[targets[bit]] = arriving[targets[bit]] = uint64_t{1} << bit;
  }
  std::vector<std::pair<NodeId, uint64_t>> front;
  for (uint16_t distance = 0; !reached.empty(); ++distance) {
    front.clear();
    for (const NodeId at : reached) front.emplace_back(at, std::exchange(arriving[at], 0));
    reached.clear();
    for (const auto& [at, searches] : front) {
      for (uint64_t bits = searches; bits != 0; bits &= bits - 1) {
        distances_[targets[std::countr_zero(bits)]][at] = distance;
      }
      for (const SwitchGraph::Link& link : graph.LinksFrom(at)) {
        const uint64_t fresh = searches & ~seen[link.to];
        if (fresh == 0) continue;
        if (arriving[link.to] == 0) reached.push_back(link.to);
        arriving[link.to] |= fresh;
        seen[link.to] |= fresh;
      }
    }
  }
}

}  // namespace ibverify
