// topology.symmetric. Switches are in like places if they are on one level of a tree, have the same
// number of ports, and are of about one size.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "verify/evidence/witness.h"
#include "verify/forwarding/levels.h"
#include "verify/topology/requirements.h"

namespace ibverify {
namespace {

constexpr size_t kMostSwitchesPerLeaf = 5;

struct Switch {
  NodeId id = kNone;
  unsigned up = 0;
  unsigned down = 0;  // To hosts too.
};

using Group = std::vector<Switch>;

// The highest count that a quarter of the group has. Cables fail more often than they are added,
// so the commonest count may itself be short.
unsigned UsualUplinks(const Group& group) {
  std::map<unsigned, size_t, std::greater<>> counts;
  for (const Switch& each : group) ++counts[each.up];
  for (const auto& [up, count] : counts) {
    if (4 * count >= group.size() && (count >= 2 || group.size() == 2)) return up;
  }
  return std::ranges::max_element(counts, {}, [](auto& count) { return count.second; })->first;
}

unsigned MedianDownlinks(const Group& group, unsigned up) {
  std::vector<unsigned> down;
  for (const Switch& each : group) {
    if (each.up == up) down.push_back(each.down);
  }
  std::ranges::sort(down);
  return down[down.size() / 2];
}

bool FarApart(unsigned a, unsigned b) { return 3 * std::min(a, b) < 2 * std::max(a, b); }

Witness Describe(const Topology& topology, const Levels& levels, const Switch& odd, unsigned usual,
                 const Group& group) {
  const auto has_usual = [&](const Switch& each) { return each.up == usual; };
  Witness witness =
      WitnessAt(topology, "uplinks", {topology.PortOf(odd.id, 0)},
                fmt::format("{} has {}, where {} of {} {} have {}", topology.NodeName(odd.id),
                            Count(odd.up, "uplink"),
                            Grouped(std::ranges::count_if(group, has_usual)), Grouped(group.size()),
                            levels.Of(odd.id) == 0 ? "such leaves" : "such switches", usual));
  witness.size = std::max(odd.up, usual) - std::min(odd.up, usual);
  return witness;
}

// Returns how many switches had others to be compared with.
size_t Compare(const Topology& topology, const Levels& levels, Group group,
               std::vector<Witness>& odd) {
  size_t compared = 0;
  while (group.size() >= 2) {
    const unsigned usual = UsualUplinks(group);
    const unsigned down = MedianDownlinks(group, usual);
    // A leaf for storage or management differs on both its sides, and by much.
    Group alike, others;
    for (const Switch& each : group) {
      (FarApart(each.up, usual) && FarApart(each.down, down) ? others : alike).push_back(each);
    }
    for (const Switch& each : alike) {
      if (each.up != usual) odd.push_back(Describe(topology, levels, each, usual, alike));
    }
    compared += alike.size() >= 2 ? alike.size() : 0;
    group = std::move(others);
  }
  return compared;
}

// A switch that has hosts and only a few cables into the tree hangs on its side. It may rank above
// the leaves, but the cables to it are no uplinks.
std::vector<bool> FindSideSwitches(const SwitchGraph& graph, const Levels& levels) {
  std::vector<size_t> most_links(levels.highest() + 1);
  for (NodeId at = 0; at < graph.switch_count(); ++at) {
    most_links[levels.Of(at)] = std::max(most_links[levels.Of(at)], graph.LinksFrom(at).size());
  }
  std::vector<bool> on_the_side(graph.switch_count());
  for (NodeId at = 0; at < graph.switch_count(); ++at) {
    on_the_side[at] =
        graph.HostCount(at) != 0 && 3 * graph.LinksFrom(at).size() < most_links[levels.Of(at)];
  }
  return on_the_side;
}

}  // namespace

Result CheckSymmetric(const Subject& subject) {
  const Topology& topology = subject.evidence.fabric->topology;
  const SwitchGraph graph(topology);
  const Levels levels(graph);
  if (!levels.is_tree()) return Skipped("the fabric is no tree");

  const std::vector<bool> on_the_side = FindSideSwitches(graph, levels);
  std::map<std::pair<unsigned, PortNum>, Group> groups;
  for (NodeId at = 0; at < topology.switch_count(); ++at) {
    Switch each{.id = at, .down = graph.HostCount(at)};
    for (const SwitchGraph::Link& link : graph.LinksFrom(at)) {
      each.up += levels.Of(link.to) > levels.Of(at) && !on_the_side[link.to];
      each.down += levels.Of(link.to) < levels.Of(at);
    }
    // A switch with no way up is a root, or else cut off, which other requirements report.
    // The odd port of a switch leads to its aggregation node, which may be off.
    if (each.up != 0) groups[{levels.Of(at), topology.node(at).port_count / 2}].push_back(each);
  }
  std::vector<Witness> odd;
  size_t compared = 0;
  size_t leaves = 0;
  for (NodeId at = 0; at < topology.switch_count(); ++at) leaves += levels.IsLeaf(at);
  // Where few switches have hosts, the rest are ranked by their distance from those, not by design.
  if (topology.switch_count() > kMostSwitchesPerLeaf * leaves && levels.highest() > 1) {
    return Skipped("too few switches have hosts to show the levels of a tree");
  }
  for (auto& [place, group] : groups) compared += Compare(topology, levels, std::move(group), odd);
  if (compared == 0)
    return Skipped("no two switches with uplinks have the same level, port count and size");

  std::ranges::stable_sort(odd, std::greater(), &Witness::size);
  Result result = Judged(std::move(odd), Status::kWarn);
  const std::string all = Count(compared, "switch", "switches");
  result.summary =
      result.violations == 0
          ? fmt::format("each of {} has as many uplinks as the others of its level", all)
          : fmt::format("an unusual number of uplinks on {} of {}", Grouped(result.violations),
                        all);
  return result;
}

}  // namespace ibverify
