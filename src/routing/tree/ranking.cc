#include "src/routing/tree/ranking.h"

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <queue>

#include "src/fabric/input_error.h"
#include "src/fabric/joined_sets.h"

namespace ibverify::routing {
namespace {

using Levels = std::vector<int>;
constexpr int kUnranked = INT_MIN;

// For each switch, bit i says whether the i-th of up to 64 evenly spaced hosts is on it.
std::vector<uint64_t> SampleHosts(const SwitchGraph& graph) {
  std::vector<NodeId> homes;
  for (NodeId at = 0; at < graph.size(); ++at)
    homes.insert(homes.end(), graph.hosts(at).size(), at);
  const size_t samples = std::min<size_t>(homes.size(), 64);
  std::vector<uint64_t> sampled(graph.size());
  for (size_t i = 0; i < samples; ++i) sampled[homes[i * homes.size() / samples]] |= 1ULL << i;
  return sampled;
}

// The share of a switch's neighbours that lie on a shortest path to a typical
// host. All the cables of a leaf lead towards the other hosts, but at most half
// of a spine's do, whether or not it has hosts of its own.
std::vector<double> Leafiness(const SwitchGraph& graph) {
  std::vector<uint64_t> reached = SampleHosts(graph);
  std::vector<unsigned> leading(graph.size());
  std::vector<unsigned> possible(graph.size());
  for (std::vector<uint64_t> before; before != reached;) {
    before = reached;
    for (NodeId at = 0; at < graph.size(); ++at) {
      for (const PortGroup& group : graph.groups(at)) {
        reached[at] |= before[group.far];
        if (!graph.hosts(at).empty()) leading[at] += std::popcount(before[group.far] & ~before[at]);
      }
      possible[at] += std::popcount(reached[at] & ~before[at]) * graph.groups(at).size();
    }
  }
  std::vector<double> share(graph.size());
  for (NodeId at = 0; at < graph.size(); ++at) {
    if (possible[at] > 0) share[at] = static_cast<double>(leading[at]) / possible[at];
  }
  return share;
}

// Puts each unranked switch that `queue` leads to one level above its nearest ranked neighbour.
// Returns them, after `queue`.
std::vector<NodeId> RankUpwards(const SwitchGraph& graph, std::vector<NodeId> queue,
                                Levels& levels) {
  for (size_t i = 0; i < queue.size(); ++i) {
    for (const PortGroup& group : graph.groups(queue[i])) {
      if (levels[group.far] != kUnranked) continue;
      levels[group.far] = levels[group.near] + 1;
      queue.push_back(group.far);
    }
  }
  return queue;
}

// Puts each unranked switch one level below its highest ranked neighbour.
void RankDownwards(const SwitchGraph& graph, Levels& levels) {
  std::priority_queue<std::pair<int, NodeId>> highest;
  for (NodeId at = 0; at < graph.size(); ++at) {
    if (levels[at] != kUnranked) highest.emplace(levels[at], at);
  }
  while (!highest.empty()) {
    const NodeId at = highest.top().second;
    highest.pop();
    for (const PortGroup& group : graph.groups(at)) {
      if (levels[group.far] != kUnranked) continue;
      levels[group.far] = levels[at] - 1;
      highest.emplace(levels[group.far], group.far);
    }
  }
}

// The cables of a tree join odd levels to even ones, and the leaves are on the
// side with more hosts. Where stray cables spoil that, any switch may be a leaf.
std::vector<bool> OnTheLeavesSide(const SwitchGraph& graph) {
  Levels depths(graph.size(), kUnranked);
  std::vector<bool> possible(graph.size());
  for (NodeId start = 0; start < graph.size(); ++start) {
    if (depths[start] != kUnranked) continue;
    depths[start] = 0;
    const std::vector<NodeId> part = RankUpwards(graph, {start}, depths);
    std::array<size_t, 2> hosts{};
    bool two_sided = true;
    for (const NodeId at : part) {
      hosts[depths[at] % 2] += graph.hosts(at).size();
      for (const PortGroup& group : graph.groups(at)) two_sided &= depths[group.far] != depths[at];
    }
    for (const NodeId at : part)
      possible[at] = !two_sided || depths[at] % 2 == (hosts[1] > hosts[0]);
  }
  return possible;
}

// The distance from the switches that are clearly leaves. A part of the fabric
// that has none starts from those with hosts, or else from any.
Levels DistancesFromLeaves(const SwitchGraph& graph) {
  constexpr double kClearlyALeaf = 2.0 / 3;
  constexpr double kSpineAtMost = 0.5;
  const std::vector<double> leafiness = Leafiness(graph);
  const std::vector<bool> possible = OnTheLeavesSide(graph);
  std::vector<NodeId> candidates;
  for (NodeId at = 0; at < graph.size(); ++at) {
    if (possible[at]) candidates.push_back(at);
  }
  std::ranges::stable_sort(candidates, std::greater<>(), [&](NodeId at) {
    return std::pair(leafiness[at], graph.hosts(at).size());
  });
  Levels levels(graph.size(), kUnranked);
  const auto start_from = [&](const auto& is_leaf) {
    std::vector<NodeId> leaves;
    for (const NodeId at : candidates) {
      const auto to_leaf = [&](const PortGroup& group) { return levels[group.far] == 0; };
      if (levels[at] != kUnranked || !is_leaf(at)) continue;
      if (std::ranges::any_of(graph.groups(at), to_leaf)) continue;
      levels[at] = 0;
      leaves.push_back(at);
    }
    RankUpwards(graph, std::move(leaves), levels);
  };
  start_from([&](NodeId at) {
    return leafiness[at] >= kClearlyALeaf ||
           (leafiness[at] > kSpineAtMost && graph.hosts(at).size() > 1);
  });
  start_from([&](NodeId at) { return !graph.hosts(at).empty(); });
  start_from([](NodeId) { return true; });
  return levels;
}

// A leaf without hosts is as far from the other leaves as a top switch is. What
// tells them apart is that it joins nothing which the levels below had not
// joined already. Such switches hang from the rest instead, which leaves those
// that are under a needed one where they were.
Levels RankFromLeaves(const SwitchGraph& graph) {
  Levels levels = DistancesFromLeaves(graph);
  std::vector<std::vector<NodeId>> by_level(std::ranges::max(levels) + 1);
  for (NodeId at = 0; at < graph.size(); ++at) by_level[levels[at]].push_back(at);
  const auto for_children = [&](NodeId at, const auto& visit) {
    for (const PortGroup& group : graph.groups(at)) {
      if (levels[group.far] < levels[at]) visit(group.far);
    }
  };
  std::vector<bool> needed(graph.size());
  JoinedSets joined(graph.size());
  for (const std::vector<NodeId>& level : by_level) {
    for (const NodeId at : level) {
      NodeId first = kNone;
      for_children(at, [&](NodeId child) {
        if (first == kNone) first = joined.Find(child);
        if (first != joined.Find(child)) needed[at] = true;
      });
    }
    for (const NodeId at : level) for_children(at, [&](NodeId child) { joined.Join(at, child); });
  }
  for (NodeId at = 0; at < graph.size(); ++at) {
    if (levels[at] > 0 && !needed[at]) levels[at] = kUnranked;
  }
  RankDownwards(graph, levels);
  return levels;
}

// Parts of the fabric that no root leads to keep the levels of `otherwise`.
Levels RankFromRoots(const SwitchGraph& graph, std::span<const NodeId> roots,
                     const Levels& otherwise) {
  Levels levels(graph.size(), kUnranked);
  for (const NodeId root : roots) levels[root] = std::ranges::max(otherwise);
  RankDownwards(graph, levels);
  for (NodeId at = 0; at < graph.size(); ++at) {
    if (levels[at] == kUnranked) levels[at] = otherwise[at];
  }
  return levels;
}

bool HasCycle(const SwitchGraph& graph) {
  JoinedSets joined(graph.size());
  return std::ranges::any_of(graph.groups(), [&](const PortGroup& group) {
    return group.near < group.far && !joined.Join(group.near, group.far);
  });
}

[[noreturn]] void Refuse(const std::string& why) {
  throw InputError(fmt::format("this fabric is no fat tree: {}", why));
}

// In a ring, a torus or a dragonfly, half of the hosts or more are between the "leaves".
void RequireHostsAtTheBottom(const SwitchGraph& graph, const Levels& levels) {
  size_t above = 0;
  const PortGroup* example = nullptr;
  for (NodeId at = 0; at < graph.size(); ++at) {
    const auto found = std::ranges::find_if(
        graph.groups(at), [&](const PortGroup& group) { return !graph.hosts(group.far).empty(); });
    if (levels[at] % 2 == 0 || graph.hosts(at).empty() || found == graph.groups(at).end()) continue;
    above += graph.hosts(at).size();
    if (example == nullptr) example = &*found;
  }
  const Topology& topology = graph.topology();
  if (example != nullptr && above * 5 >= topology.hosts().size() * 2) {
    Refuse(fmt::format(
        "switches with hosts are cabled to each other, such as {} and {}, which leaves {} of {} "
        "hosts above the leaves. If it is one, name its top switches with --roots",
        topology.NodeName(example->near), topology.NodeName(example->far), above,
        topology.hosts().size()));
  }
}

// A stray cable within a level is left unused. Returns one if the fabric depends on them.
const PortGroup* NeededCableWithinALevel(const SwitchGraph& graph, const Levels& levels) {
  JoinedSets joined(graph.size());
  std::vector<const PortGroup*> within;
  for (const PortGroup& group : graph.groups()) {
    if (levels[group.near] == levels[group.far]) {
      within.push_back(&group);
    } else {
      joined.Join(group.near, group.far);
    }
  }
  for (const PortGroup* group : within) {
    if (within.size() * 4 > graph.groups().size() || joined.Join(group->near, group->far)) {
      return group;
    }
  }
  return nullptr;
}

void RequireLevels(int count, int most) {
  if (count > most)
    Refuse(fmt::format("it has {} levels, and the router takes {}", count, kMaxLevels));
}

}  // namespace

std::vector<int> RankSwitches(const SwitchGraph& graph, std::span<const NodeId> roots) {
  if (graph.size() == 0) Refuse("it has no switch");
  // The router keeps several bytes for every two switches.
  constexpr uint32_t kMostSwitches = 16'384;
  if (graph.size() > kMostSwitches) {
    throw InputError(fmt::format("the router takes up to {} switches", kMostSwitches));
  }
  Levels levels = RankFromLeaves(graph);
  if (!roots.empty()) {
    levels = RankFromRoots(graph, roots, levels);
  } else {
    if (HasCycle(graph)) RequireHostsAtTheBottom(graph, levels);
    RequireLevels(std::ranges::max(levels) + 1, kMaxLevels);
  }
  if (const PortGroup* cable = NeededCableWithinALevel(graph, levels)) {
    const Topology& topology = graph.topology();
    Refuse(fmt::format("it depends on cables within a level, such as that from {} to {}",
                       topology.PortName(cable->ports[0]),
                       topology.PortName(topology.port(cable->ports[0]).peer)));
  }
  const auto [bottom, top] = std::ranges::minmax(levels);
  RequireLevels(top - bottom + 1, kMaxHeight);
  for (int& level : levels) level -= bottom;
  return levels;
}

}  // namespace ibverify::routing
