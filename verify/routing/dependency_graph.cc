#include "verify/routing/dependency_graph.h"

#include <algorithm>
#include <bit>

#include "verify/routing/shortest_cycles.h"

namespace ibverify {

DependencyGraph::DependencyGraph(const Topology& topology)
    : topology_(&topology), words_per_port_(1), planes_(kVls * kVls) {
  for (const Node& node : topology.nodes().first(topology.switch_count())) {
    words_per_port_ = std::max(words_per_port_, node.port_count / 64U + 1);
  }
}

bool DependencyGraph::Has(Channel held, Channel wanted) const {
  const std::vector<uint64_t>& plane = planes_[held.vl * kVls + wanted.vl];
  const Port& port = topology_->port(wanted.port);
  return !plane.empty() && port.node == topology_->Neighbour(held.port) &&
         (plane[size_t{held.port} * words_per_port_ + port.number / 64] >> (port.number % 64) &
          1) != 0;
}

void DependencyGraph::Merge(const DependencyGraph& other) {
  for (size_t i = 0; i < planes_.size(); ++i) {
    const std::vector<uint64_t>& more = other.planes_[i];
    if (more.empty()) continue;
    planes_[i].resize(more.size());
    std::ranges::transform(planes_[i], more, planes_[i].begin(), std::bit_or());
  }
}

std::vector<std::vector<Channel>> DependencyGraph::ShortestCycles() const {
  // A channel is vertex vl * ports + port.
  const uint32_t ports = topology_->switch_port_count();
  uint32_t vertex_count = 0;
  std::vector<Edge> edges;
  for (unsigned i = 0; i < planes_.size(); ++i) {
    const unsigned held_vl = i / kVls;
    const unsigned wanted_vl = i % kVls;
    for (size_t word = 0; word < planes_[i].size(); ++word) {
      if (planes_[i][word] == 0) continue;
      const PortId held = word / words_per_port_;
      const PortId first =
          topology_->PortOf(topology_->Neighbour(held), 0) + word % words_per_port_ * 64;
      for (uint64_t bits = planes_[i][word]; bits != 0; bits &= bits - 1) {
        edges.emplace_back(held_vl * ports + held,
                           wanted_vl * ports + first + std::countr_zero(bits));
      }
      vertex_count = std::max(vertex_count, (std::max(held_vl, wanted_vl) + 1) * ports);
    }
  }
  std::vector<std::vector<Channel>> cycles;
  for (const std::vector<uint32_t>& cycle : ibverify::ShortestCycles(vertex_count, edges)) {
    cycles.emplace_back();
    for (const uint32_t vertex : cycle) cycles.back().push_back({vertex % ports, vertex / ports});
  }
  return cycles;
}

}  // namespace ibverify
