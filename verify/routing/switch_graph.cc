#include "verify/routing/switch_graph.h"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace ibverify {
namespace {

constexpr size_t kBatch = 64;

}  // namespace

SwitchGraph::SwitchGraph(const Topology& topology)
    : next_switch_(topology.switch_port_count(), kNone),
      neighbours_(topology.switch_count()),
      distances_(topology.switch_count()) {
  std::vector<NodeId> targets;
  for (NodeId at = 0; at < topology.switch_count(); ++at) {
    Entry entry{.at = at};
    for (const Port& port : topology.PortsOf(at)) {
      const PortId id = topology.PortOf(at, port.number);
      if (!topology.CarriesData(id)) continue;
      const NodeId far = topology.Neighbour(id);
      if (topology.IsSwitch(far)) {
        next_switch_[id] = far;
        neighbours_[at].push_back(far);
      } else if (topology.node(far).aggregation) {
        entry.senders.push_back(port.peer);
      } else {
        entry.senders.insert(entry.senders.begin() + entry.host_count++, port.peer);
      }
    }
    if (entry.host_count > 0) targets.push_back(at);
    if (!entry.senders.empty()) entries_.push_back(std::move(entry));
  }
  tbb::parallel_for(size_t{0}, targets.size(), kBatch, [&](size_t first) {
    MeasureDistances(std::span(targets).subspan(first, std::min(kBatch, targets.size() - first)));
  });
}

// A breadth-first search from all the targets at once, with a bit for each.
void SwitchGraph::MeasureDistances(std::span<const NodeId> targets) {
  std::vector<uint64_t> seen(neighbours_.size());
  std::vector<uint64_t> arriving(neighbours_.size());
  std::vector<NodeId> reached(targets.begin(), targets.end());
  for (size_t bit = 0; bit < targets.size(); ++bit) {
    distances_[targets[bit]].assign(neighbours_.size(), kFar);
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
      for (const NodeId next : neighbours_[at]) {
        const uint64_t fresh = searches & ~seen[next];
        if (fresh == 0) continue;
        if (arriving[next] == 0) reached.push_back(next);
        arriving[next] |= fresh;
        seen[next] |= fresh;
      }
    }
  }
}

}  // namespace ibverify
