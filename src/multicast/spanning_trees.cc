// The trees grow breadth-first from one leaf, the hub. In a fat tree that joins
// the hosts under a single top switch where one reaches them all, and turns from
// down to up only at the hub, for the other switches. A cable whose turns would
// close a loop is passed over, which makes the method safe on any topology.
#include "src/multicast/spanning_trees.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "src/fabric/input_error.h"
#include "src/multicast/channel_order.h"

namespace ibverify {
namespace {

constexpr size_t kHubsToTry = 16;

struct SwitchGraph {
  explicit SwitchGraph(const Topology& topology)
      : topology(topology),
        links(topology.switch_count()),
        has_end_port(topology.switch_count()),
        has_host(topology.switch_count()) {
    for (PortId id = 0; id < topology.switch_port_count(); ++id) {
      if (!topology.CarriesData(id)) continue;
      const NodeId at = topology.port(id).node;
      if (topology.IsSwitch(topology.Neighbour(id))) {
        links[at].push_back(id);
      } else {
        has_end_port[at] = true;
        if (!topology.node(topology.Neighbour(id)).aggregation) has_host[at] = true;
      }
    }
  }

  const Topology& topology;
  std::vector<std::vector<PortId>> links;
  std::vector<bool> has_end_port;
  std::vector<bool> has_host;
};

ChannelOrder UnicastTurns(const SwitchGraph& graph, const UnicastTables& unicast) {
  const Topology& topology = graph.topology;
  std::vector<NodeId> far_switch(topology.switch_port_count(), kNone);
  std::vector<NodeId> sources;
  for (NodeId at = 0; at < topology.switch_count(); ++at) {
    for (const PortId link : graph.links[at]) far_switch[link] = topology.Neighbour(link);
    if (graph.has_end_port[at]) sources.push_back(at);
  }

  ChannelOrder order(topology);
  std::vector<Lid> seen_for(topology.switch_count(), kNoLid);
  for (Lid lid{1}; lid <= topology.top_lid(); lid = lid + 1) {
    if (topology.PortAt(lid) == kNone || topology.PortAt(lid) < topology.switch_port_count())
      continue;
    for (const NodeId source : sources) {
      Turn turn{kNone, kNone};
      for (NodeId at = source;; at = far_switch[turn.wanted]) {
        turn = {turn.wanted, topology.PortOf(at, unicast.Get(at, lid))};
        if (turn.wanted == kNone || far_switch[turn.wanted] == kNone) break;
        if (turn.held != kNone && !order.Has(turn) && !order.TryAdd({&turn, 1})) {
          throw InputError("the unicast routes have a credit loop on one VL, so no tree is safe");
        }
        if (std::exchange(seen_for[at], lid) == lid) break;
      }
    }
  }
  return order;
}

// Orders a switch's links differently for each tree, and so that the loss of
// one leaves the others in order.
uint64_t Preference(const Topology& topology, PortId link, unsigned salt) {
  uint64_t mixed = Raw(topology.node(topology.Neighbour(link)).guid);
  for (const uint64_t part : {uint64_t{salt}, uint64_t{topology.port(link).number}}) {
    mixed = (mixed ^ mixed >> 32 ^ part) * 0x9E37'79B9'7F4A'7C15;
  }
  return mixed;
}

// One tree, and the turns in use once it is added.
class Growth {
 public:
  Growth(const SwitchGraph& graph, ChannelOrder taken, std::span<const NodeId> seeds, unsigned salt)
      : order(std::move(taken)), graph_(&graph), salt_(salt) {
    tree.uplinks.assign(graph.links.size(), kNone);
    tree.roots.assign(graph.links.size(), kNone);
    for (const NodeId seed : seeds) {
      if (tree.roots[seed] != kNone) continue;
      ++(graph.has_host[seed] ? pieces.first : pieces.second);
      tree.roots[seed] = seed;
      std::vector<NodeId> reached{seed};
      for (size_t next = 0; next < reached.size(); ++next) Branch(reached[next], reached);
    }
  }

  SpanningTree tree;
  ChannelOrder order;
  std::pair<unsigned, unsigned> pieces;  // With hosts, and without. Fewer is better.

 private:
  void Branch(NodeId at, std::vector<NodeId>& reached) {
    const Topology& topology = graph_->topology;
    std::vector<PortId> links = graph_->links[at];
    std::erase_if(links,
                  [&](PortId link) { return tree.roots[topology.Neighbour(link)] != kNone; });
    std::ranges::stable_sort(links, {},
                             [&](PortId link) { return Preference(topology, link, salt_); });
    std::vector<PortId> branches;
    if (tree.uplinks[at] != kNone) branches.push_back(tree.uplinks[at]);
    for (const PortId link : links) {
      const NodeId child = topology.Neighbour(link);
      if (tree.roots[child] != kNone) continue;
      std::vector<Turn> turns;
      for (const PortId branch : branches) {
        turns.push_back({topology.port(branch).peer, link});
        turns.push_back({topology.port(link).peer, branch});
      }
      if (!order.TryAdd(turns)) continue;
      branches.push_back(link);
      tree.uplinks[child] = topology.port(link).peer;
      tree.roots[child] = tree.roots[at];
      reached.push_back(child);
    }
  }

  const SwitchGraph* graph_;
  unsigned salt_;
};

// All switches; first those with hosts, and of those the best connected.
std::vector<NodeId> HubsInOrder(const SwitchGraph& graph) {
  std::vector<NodeId> hubs(graph.links.size());
  std::iota(hubs.begin(), hubs.end(), 0);
  std::ranges::stable_sort(hubs, std::greater(), [&](NodeId at) {
    return std::pair<bool, size_t>(graph.has_host[at], graph.links[at].size());
  });
  return hubs;
}

}  // namespace

std::vector<SpanningTree> PlanSpanningTrees(const Topology& topology,
                                            const UnicastTables& unicast) {
  const SwitchGraph graph(topology);
  const ChannelOrder unicast_turns = UnicastTurns(graph, unicast);
  const std::vector<NodeId> hubs = HubsInOrder(graph);
  std::vector<NodeId> seeds = hubs;
  Growth best(graph, unicast_turns, seeds, 0);
  constexpr std::pair kWhole{1U, 0U};
  for (size_t next = 1; best.pieces > kWhole && next < std::min(hubs.size(), kHubsToTry); ++next) {
    std::vector<NodeId> others = hubs;
    std::rotate(others.begin(), others.begin() + next, others.begin() + next + 1);
    Growth growth(graph, unicast_turns, others, 0);
    if (growth.pieces >= best.pieces) continue;
    best = std::move(growth);
    seeds = std::move(others);
  }

  std::vector<SpanningTree> trees{best.tree};
  for (unsigned salt = 1; salt < kSpanningTreeCount; ++salt) {
    Growth growth(graph, best.order, seeds, salt);
    if (growth.pieces <= best.pieces) best = std::move(growth);
    trees.push_back(best.tree);
  }
  return trees;
}

}  // namespace ibverify
