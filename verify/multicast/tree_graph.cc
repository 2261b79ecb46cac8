#include "verify/multicast/tree_graph.h"

#include <algorithm>
#include <map>

#include "src/fabric/joined_sets.h"

namespace ibverify {
namespace {

constexpr unsigned kMany = 2;

}  // namespace

PortId ExitOf(const Topology& topology, MftBit bit) {
  const PortId exit = topology.PortOf(bit.at, bit.port);
  return bit.port == 0 || (exit != kNone && topology.CarriesData(exit)) ? exit : kNone;
}

unsigned TreeGraph::Flood::CopiesAt(NodeId at) const {
  return std::min<size_t>(
      std::ranges::upper_bound(arrivals, at) - std::ranges::lower_bound(arrivals, at), kMany);
}

TreeGraph::TreeGraph(const Topology& topology, std::span<const MftBit> bits) : topology_(topology) {
  for (const MftBit bit : bits) {
    const PortId exit = ExitOf(topology, bit);
    if (exit == kNone || !topology.IsSwitch(topology.Neighbour(exit))) continue;
    links_.push_back({bit.at, topology.Neighbour(exit), exit, topology.port(exit).peer});
  }
}

std::span<const TreeGraph::Link> TreeGraph::LinksFrom(NodeId at) const {
  const auto first = std::ranges::lower_bound(links_, at, {}, &Link::from);
  return {first,
          std::find_if(first, links_.end(), [&](const Link& link) { return link.from != at; })};
}

bool TreeGraph::IsTwoWay(const Link& link) const {
  return std::ranges::binary_search(links_, link.entry, {}, &Link::exit);
}

TreeGraph::Flood TreeGraph::FloodFrom(std::span<const NodeId> origins) const {
  Flood flood{.crossings = std::vector<uint8_t>(links_.size())};
  std::vector<const Link*> pending;
  const auto arrive = [&](NodeId at, PortId entry) {
    flood.arrivals.push_back(at);
    for (const Link& link : LinksFrom(at)) {
      uint8_t& crossings = flood.crossings[IndexOf(link)];
      if (link.exit == entry || crossings == kMany) continue;
      ++crossings;
      pending.push_back(&link);
    }
  };
  for (const NodeId origin : origins) arrive(origin, kNone);
  while (!pending.empty()) {
    const Link& link = *pending.back();
    pending.pop_back();
    arrive(link.to, link.entry);
  }
  std::ranges::sort(flood.arrivals);
  return flood;
}

std::vector<PortId> TreeGraph::FindCycle() const {
  JoinedSets islands(topology_.switch_count());
  std::vector<PortId> forest;
  for (const Link& link : links_) {
    if (link.entry < link.exit && IsTwoWay(link)) continue;  // Seen from its other end.
    if (!islands.Join(link.from, link.to)) {
      std::vector<PortId> cycle = PathBetween(link.to, link.from, forest);
      cycle.push_back(link.exit);
      return cycle;
    }
    forest.push_back(link.exit);
    forest.push_back(link.entry);
  }
  return {};
}

std::vector<PortId> TreeGraph::PathBetween(NodeId from, NodeId to,
                                           std::span<const PortId> cables) const {
  std::map<NodeId, std::vector<PortId>> exits;
  for (const PortId end : cables) exits[topology_.port(end).node].push_back(end);
  std::map<NodeId, PortId> onward{{to, kNone}};
  for (std::vector<NodeId> pending{to}; !pending.empty();) {
    const NodeId at = pending.back();
    pending.pop_back();
    for (const PortId exit : exits[at]) {
      const NodeId next = topology_.Neighbour(exit);
      if (onward.emplace(next, topology_.port(exit).peer).second) pending.push_back(next);
    }
  }
  std::vector<PortId> path;
  for (NodeId at = from; at != to; at = topology_.Neighbour(path.back()))
    path.push_back(onward[at]);
  return path;
}

}  // namespace ibverify
