#include "hw_tests/scenarios/regular_tree.h"

#include <algorithm>
#include <map>
#include <set>

namespace ibverify::scenarios {
namespace {

// How one switch is cabled.
struct Cabling {
  std::map<NodeId, unsigned> children;  // With the number of cables to each.
  std::map<NodeId, unsigned> parents;
  std::vector<NodeId> children_by_port;
  unsigned hosts = 0;
  unsigned uplinks = 0;
};

bool AllAlike(const std::map<NodeId, unsigned>& cables) {
  return std::ranges::all_of(cables,
                             [&](auto each) { return each.second == cables.begin()->second; });
}

}  // namespace

std::vector<unsigned> DistancesFrom(const Topology& topology, const std::vector<NodeId>& from) {
  std::vector<unsigned> distances(topology.switch_count(), kNone);
  std::vector<NodeId> queue = from;
  for (const NodeId at : from) distances[at] = 0;
  for (size_t i = 0; i < queue.size(); ++i) {
    for (const Port& port : topology.PortsOf(queue[i])) {
      const NodeId next = port.cabled() ? topology.port(port.peer).node : kNone;
      if (!topology.IsSwitch(next) || distances[next] != kNone) continue;
      distances[next] = distances[queue[i]] + 1;
      queue.push_back(next);
    }
  }
  return distances;
}

std::optional<RegularTree> AsRegularTree(const Topology& topology) {
  std::vector<Cabling> switches(topology.switch_count());
  std::vector<NodeId> leaves;
  for (const PortId host : topology.hosts()) {
    const NodeId at = topology.Neighbour(host);
    if (!topology.IsSwitch(at)) return std::nullopt;
    if (switches[at].hosts++ == 0) leaves.push_back(at);
  }
  if (leaves.size() < 2 || topology.hosts().size() != topology.ca_port_count()) return std::nullopt;
  RegularTree tree{.level = DistancesFrom(topology, leaves)};
  tree.top = std::ranges::max(tree.level);
  if (tree.top == 0 || tree.top == kNone) return std::nullopt;

  for (const Port& port : topology.ports().first(topology.switch_port_count())) {
    const NodeId far = port.cabled() ? topology.port(port.peer).node : kNone;
    if (!topology.IsSwitch(far)) continue;
    if (tree.level[far] == tree.level[port.node]) return std::nullopt;
    Cabling& cabling = switches[port.node];
    const bool up = tree.level[far] > tree.level[port.node];
    if (++(up ? cabling.parents : cabling.children)[far] == 1 && !up) {
      cabling.children_by_port.push_back(far);
    }
    cabling.uplinks += up;
  }

  // A pod is the switches of one level that have the same leaves below them.
  std::vector<std::set<NodeId>> below(switches.size());
  for (const NodeId leaf : leaves) below[leaf] = {leaf};
  for (unsigned level = 0; level <= tree.top; ++level) {
    std::map<std::set<NodeId>, unsigned> pod_uplinks;
    std::map<std::set<NodeId>, std::vector<NodeId>> pod_orders;  // Of its pods, each by a leaf.
    const Cabling* first = nullptr;
    for (NodeId at = 0; at < switches.size(); ++at) {
      if (tree.level[at] != level) continue;
      const Cabling& cabling = switches[at];
      if (first == nullptr) first = &cabling;
      if (cabling.hosts != first->hosts || cabling.uplinks != first->uplinks ||
          cabling.parents.size() != first->parents.size() ||
          cabling.children.size() != first->children.size() || !AllAlike(cabling.parents) ||
          !AllAlike(cabling.children)) {
        return std::nullopt;
      }
      std::vector<NodeId> order;
      for (const NodeId child : cabling.children_by_port) {
        order.push_back(*below[child].begin());
        for (const NodeId leaf : below[child]) {
          if (!below[at].insert(leaf).second) return std::nullopt;
        }
      }
      pod_uplinks[below[at]] += cabling.uplinks;
      tree.pods_in_any_order |= level > 1 && order.size() > 2 &&
                                pod_orders.try_emplace(below[at], order).first->second != order;
    }
    size_t leaves_in_pods = 0;
    for (const auto& [pod, uplinks] : pod_uplinks) {
      leaves_in_pods += pod.size();
      const unsigned hosts = pod.size() * switches[leaves[0]].hosts;
      if (uplinks == 0) continue;
      tree.spare_uplinks |= uplinks > hosts;
      tree.oversubscription = std::max(tree.oversubscription, (hosts + uplinks - 1) / uplinks);
    }
    if (leaves_in_pods != leaves.size() || (level == tree.top) != (pod_uplinks.size() == 1)) {
      return std::nullopt;
    }
  }
  return tree;
}

}  // namespace ibverify::scenarios
