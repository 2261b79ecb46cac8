#include "src/routing/adaptive/groups.h"

#include <algorithm>
#include <map>

#include "src/fabric/distances/switch_distances.h"
#include "src/routing/tree/parallel.h"

namespace ibverify::routing {
namespace {

// Calls `visit(group)` for each group of `at` on a shortest up/down path to `to`.
template <class Visit>
void ForEachWay(const UpDownPaths& paths, NodeId at, NodeId to, Visit visit) {
  const Reach here = paths.reach(at)[to];
  for (const PortGroup& group : Climbs(here) ? paths.tree().up(at) : paths.tree().down(at)) {
    const Reach far = paths.reach(group.far)[to];
    if (Climbs(here) ? LeadsUp(here, far) : LeadsDown(here, far)) visit(group);
  }
}

// By destination switch: whether the ports of `at` on up/down paths are just those on shortest
// paths. Where damage makes them differ, it depends on the ranking which are as good.
std::vector<uint8_t> PlainlyBest(const UpDownPaths& paths, const ByteMatrix& distances, NodeId at) {
  const std::span<const uint8_t> here = distances[at];
  std::vector<uint8_t> shortest(here.size());
  for (const PortGroup& group : paths.tree().groups(at)) {
    const uint8_t* const there = distances[group.far].data();
    const uint8_t cables = group.ports.size();
    uint8_t* __restrict const count = shortest.data();
    for (size_t to = 0; to < here.size(); ++to) count[to] += there[to] < here[to] ? cables : 0;
  }
  for (NodeId to = 0; to < here.size(); ++to) {
    shortest[to] = shortest[to] == paths.choices(at)[to] && paths.reach(at)[to] / 2 == here[to];
  }
  return shortest;
}

AdaptiveGroups GroupsOf(const UpDownPaths& paths, const Addresses& addresses,
                        const ByteMatrix& distances, NodeId at) {
  const Tree& tree = paths.tree();
  const std::vector<uint8_t> plainly_best = PlainlyBest(paths, distances, at);
  AdaptiveGroups groups;
  groups.by_lid.assign(addresses.size(), kNoGroup);
  std::map<decltype(PortNumSet::words), GroupNum> numbers;
  size_t uplinks = 0;
  for (const PortGroup& group : tree.up(at)) uplinks += group.ports.size();
  GroupNum all_uplinks = kNoGroup;
  for (NodeId to = 0; to < tree.size(); ++to) {
    if (tree.hosts(to).empty() || paths.choices(at)[to] < 2 || plainly_best[to] == 0) continue;
    const bool by_any_uplink = Climbs(paths.reach(at)[to]) && paths.choices(at)[to] == uplinks;
    GroupNum number = by_any_uplink ? all_uplinks : kNoGroup;
    if (number == kNoGroup) {
      PortNumSet ports;
      ForEachWay(paths, at, to, [&](const PortGroup& group) {
        for (const PortId port : group.ports) ports.Add(tree.topology().port(port).number);
      });
      const auto [known, is_new] = numbers.try_emplace(ports.words, numbers.size() + 1);
      number = known->second;
      if (is_new) groups.Define(number, ports);
      if (by_any_uplink) all_uplinks = number;
    }
    for (const uint16_t lid : addresses.LidsAt(to)) {
      if (addresses[lid].host) groups.by_lid[lid] = number;
    }
  }
  return groups;
}

}  // namespace

std::vector<AdaptiveGroups> MakeGroups(const UpDownPaths& paths, const Addresses& addresses,
                                       const UnicastTables& tables, Turns& turns) {
  const Tree& tree = paths.tree();
  std::vector<AdaptiveGroups> groups(tree.size());
  const ByteMatrix distances = SwitchDistances(tree.topology());
  ForEachIndex(tree.size(),
               [&](NodeId at) { groups[at] = GroupsOf(paths, addresses, distances, at); });
  for (NodeId at = 0; at < tree.size(); ++at) {
    paths.ForEachOutOfReach(at, [&](NodeId to) {
      if (tree.hosts(to).empty()) return;
      for (const uint16_t lid : addresses.LidsAt(to)) {
        const PortGroup* in = tree.GroupAt(at, tables.row(at)[lid]);
        if (in == nullptr || groups[in->far].by_lid[lid] == kNoGroup) continue;
        bool safe = true;
        ForEachWay(paths, in->far, to,
                   [&](const PortGroup& out) { safe = safe && turns.Request(*in, out); });
        if (!safe) groups[in->far].by_lid[lid] = kNoGroup;
      }
    });
  }
  return groups;
}

}  // namespace ibverify::routing
