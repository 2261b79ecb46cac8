#include "verify/routing/credit/dependency_graph.h"

#include <algorithm>
#include <bit>

#include "verify/routing/credit/cyclic_components.h"

namespace ibverify {
namespace {

void AddBits(const std::vector<uint64_t>& more, std::vector<uint64_t>& bits) {
  if (more.empty()) return;
  bits.resize(more.size());
  std::ranges::transform(bits, more, bits.begin(), std::bit_or());
}

}  // namespace

bool CreditLoop::Has(Channel channel) const {
  return std::ranges::binary_search(channels, std::pair(channel.vl, channel.port), {},
                                    [](Channel each) { return std::pair(each.vl, each.port); });
}

DependencyGraph::DependencyGraph(const Topology& topology)
    : topology_(&topology), words_per_port_(1), by_vl_pair_(kVls * kVls) {
  for (const Node& node : topology.nodes().first(topology.switch_count())) {
    words_per_port_ = std::max(words_per_port_, node.port_count / 64U + 1);
  }
}

bool DependencyGraph::Has(Channel held, Channel wanted) const {
  const std::vector<uint64_t>& bits = by_vl_pair_[held.vl * kVls + wanted.vl];
  const Port& port = topology_->port(wanted.port);
  return !bits.empty() && port.node == topology_->Neighbour(held.port) &&
         (bits[size_t{held.port} * words_per_port_ + port.number / 64] >> (port.number % 64) & 1) !=
             0;
}

bool DependencyGraph::HasCycle(std::span<const Channel> cycle) const {
  for (size_t i = 0; i < cycle.size(); ++i) {
    if (!Has(cycle[i], cycle[(i + 1) % cycle.size()])) return false;
  }
  return true;
}

bool DependencyGraph::empty() const {
  return std::ranges::all_of(by_vl_pair_, [](const std::vector<uint64_t>& bits) {
    return std::ranges::all_of(bits, [](uint64_t word) { return word == 0; });
  });
}

void DependencyGraph::Merge(const DependencyGraph& other) {
  for (size_t i = 0; i < by_vl_pair_.size(); ++i) AddBits(other.by_vl_pair_[i], by_vl_pair_[i]);
}

DependencyGraph DependencyGraph::OnFewerVls(unsigned count) const {
  DependencyGraph merged(*topology_);
  for (unsigned i = 0; i < by_vl_pair_.size(); ++i) {
    AddBits(by_vl_pair_[i], merged.by_vl_pair_[i / kVls % count * kVls + i % kVls % count]);
  }
  return merged;
}

std::vector<CreditLoop> DependencyGraph::CreditLoops() const {
  // A channel is vertex vl * ports + port.
  const uint32_t ports = topology_->switch_port_count();
  uint32_t vertex_count = 0;
  std::vector<Edge> edges;
  for (unsigned i = 0; i < by_vl_pair_.size(); ++i) {
    const unsigned held_vl = i / kVls;
    const unsigned wanted_vl = i % kVls;
    for (size_t word = 0; word < by_vl_pair_[i].size(); ++word) {
      if (by_vl_pair_[i][word] == 0) continue;
      const PortId held = word / words_per_port_;
      const PortId first =
          topology_->PortOf(topology_->Neighbour(held), 0) + word % words_per_port_ * 64;
      for (uint64_t bits = by_vl_pair_[i][word]; bits != 0; bits &= bits - 1) {
        edges.emplace_back(held_vl * ports + held,
                           wanted_vl * ports + first + std::countr_zero(bits));
      }
      vertex_count = std::max(vertex_count, (std::max(held_vl, wanted_vl) + 1) * ports);
    }
  }
  const auto channels = [&](const std::vector<uint32_t>& vertices) {
    std::vector<Channel> all;
    all.reserve(vertices.size());
    for (const uint32_t vertex : vertices) all.push_back({vertex % ports, vertex / ports});
    return all;
  };
  std::vector<CreditLoop> loops;
  for (const CyclicComponent& component : CyclicComponents(vertex_count, edges)) {
    loops.push_back({channels(component.cycle), channels(component.vertices)});
  }
  return loops;
}

}  // namespace ibverify
