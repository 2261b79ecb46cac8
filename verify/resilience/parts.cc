#include "verify/resilience/parts.h"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/biconnected_components.hpp>
#include <map>
#include <set>

#include "src/fabric/joined_sets.h"

namespace ibverify {
namespace {

// By switch, the lowest switch that it is connected to.
std::vector<NodeId> PartOfEach(const SwitchGraph& graph, const LostPorts& lost) {
  std::vector<bool> is_lost(graph.topology().ports().size());
  for (const PortId port : lost.all()) is_lost[port] = true;
  JoinedSets sets(graph.switch_count());
  for (NodeId at = 0; at < graph.switch_count(); ++at) {
    for (const SwitchGraph::Link& link : graph.LinksFrom(at)) {
      if (link.to < at && !is_lost[link.exit]) sets.Join(at, link.to);
    }
  }
  std::vector<NodeId> lowest(graph.switch_count());
  for (NodeId at = graph.switch_count(); at-- > 0;) lowest[sets.Find(at)] = at;
  std::vector<NodeId> parts(graph.switch_count());
  for (NodeId at = 0; at < parts.size(); ++at) parts[at] = lowest[sets.Find(at)];
  return parts;
}

}  // namespace

Connectivity::Connectivity(const SwitchGraph& graph)
    : graph_(graph),
      part_of_(PartOfEach(graph, LostPorts(graph.topology(), {}))),
      cut_switches_(graph.switch_count()),
      cut_cables_(graph.topology().switch_port_count()) {
  std::set<NodeId> with_hosts;
  for (NodeId at = 0; at < graph.switch_count(); ++at) {
    if (graph.HostCount(at) > 0) with_hosts.insert(part_of_[at]);
  }
  part_count_ = with_hosts.size();
  FindCuts();
}

// With a vertex in the middle of each cable, cut cables and cut switches are all articulation
// points, and parallel cables need no special care.
void Connectivity::FindCuts() {
  const Topology& topology = graph_.topology();
  const size_t switches = graph_.switch_count();
  boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS> divided(switches);
  std::vector<PortId> cables;
  for (NodeId at = 0; at < switches; ++at) {
    for (const SwitchGraph::Link& link : graph_.LinksFrom(at)) {
      if (link.to >= at) continue;
      boost::add_edge(at, switches + cables.size(), divided);
      boost::add_edge(link.to, switches + cables.size(), divided);
      cables.push_back(link.exit);
    }
  }
  std::vector<size_t> cuts;
  boost::articulation_points(divided, std::back_inserter(cuts));
  for (const size_t vertex : cuts) {
    if (vertex < switches) {
      cut_switches_[vertex] = true;
    } else {
      const PortId end = cables[vertex - switches];
      cut_cables_[end] = cut_cables_[topology.port(end).peer] = true;
    }
  }
}

std::vector<CutOffPart> Connectivity::CutOffBy(const LostPorts& lost) const {
  const std::vector<NodeId> piece_of = PartOfEach(graph_, lost);
  std::map<NodeId, CutOffPart> pieces;
  std::vector<CutOffPart> cut_off;
  for (const PortId host : graph_.topology().hosts()) {
    const NodeId at = graph_.SwitchOf(host);
    // Hosts that are cabled back to back have no switch.
    if (!graph_.topology().CarriesData(host) || lost.HasSwitch(at)) continue;
    if (lost.Has(host)) {
      cut_off.push_back({.hosts = {host}});
    } else if (at != kNone) {
      pieces[piece_of[at]].hosts.push_back(host);
    }
  }
  std::map<NodeId, const CutOffPart*> largest;  // By the part that it was in.
  for (const auto& [lowest, piece] : pieces) {
    const CutOffPart*& best = largest[part_of_[lowest]];
    if (best == nullptr || piece.hosts.size() > best->hosts.size()) best = &piece;
  }
  for (auto& [lowest, piece] : pieces) {
    if (largest[part_of_[lowest]] == &piece) continue;
    std::set<NodeId> switches;
    for (const PortId host : piece.hosts) switches.insert(graph_.SwitchOf(host));
    cut_off.push_back({std::move(piece.hosts), {switches.begin(), switches.end()}});
  }
  std::ranges::stable_sort(cut_off, std::greater(),
                           [](const CutOffPart& part) { return part.hosts.size(); });
  return cut_off;
}

}  // namespace ibverify
