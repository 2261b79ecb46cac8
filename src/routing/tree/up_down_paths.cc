#include "src/routing/tree/up_down_paths.h"

#include <algorithm>

#include "src/routing/tree/parallel.h"
#include "src/routing/tree/vectorised.h"

namespace ibverify::routing {
namespace {

IB_WIDE_VECTORS std::vector<Reach> Nearest(const ByteRows& reach,
                                           std::span<const PortGroup> groups) {
  const size_t count = reach[0].size();
  std::vector<Reach> nearest(count, kOutOfReach);
  Reach* const out = nearest.data();
  for (const PortGroup& group : groups) {
    const Reach* const far = reach[group.far].data();
    for (size_t to = 0; to < count; ++to) out[to] = std::min(out[to], far[to]);
  }
  return nearest;
}

// Counts a group's cables, and offers its first port, for each destination that it leads to.
IB_WIDE_VECTORS void Offer(std::span<const Reach> far, Reach up, const Reach* wanted, PortNum port,
                           uint8_t cables, uint8_t* __restrict choices, PortNum* __restrict ports) {
  for (size_t to = 0; to < far.size(); ++to) {
    const bool leads = Reach(far[to] | up) == wanted[to];
    const PortNum offered = leads ? port : kNoRoute;
    choices[to] += leads ? cables : uint8_t{0};
    ports[to] = offered < ports[to] ? offered : ports[to];
  }
}

}  // namespace

UpDownPaths::UpDownPaths(const Tree& tree)
    : tree_(tree),
      reach_(tree.size(), tree.size(), kOutOfReach),
      choices_(tree.size(), tree.size(), 0),
      any_port_(tree.size(), tree.size(), kNoRoute) {
  for (int level = 0; level < tree.level_count(); ++level) {
    const std::span<const NodeId> members = tree.switches(level);
    ForEachIndex(members.size(), [&](size_t i) { Descend(members[i]); });
  }
  for (int level = tree.level_count() - 1; level >= 0; --level) {
    const std::span<const NodeId> members = tree.switches(level);
    ForEachIndex(members.size(), [&](size_t i) { Climb(members[i]); });
  }
  ForEachIndex(tree.size(), [&](NodeId from) { FindPorts(from); });
}

void UpDownPaths::Descend(NodeId from) {
  std::ranges::transform(
      Nearest(reach_, tree_.down(from)), reach_[from].begin(),
      [](Reach child) -> Reach { return child == kOutOfReach ? child : child + 2; });
  reach_[from][from] = 0;
}

void UpDownPaths::Climb(NodeId from) {
  const std::span<Reach> row = reach_[from];
  const std::vector<Reach> parents = Nearest(reach_, tree_.up(from));
  std::transform(row.begin(), row.end(), parents.begin(), row.begin(),
                 [](Reach known, Reach parent) -> Reach {
                   return known != kOutOfReach || parent == kOutOfReach ? known : (parent | 1) + 2;
                 });
}

// LeadsUp() and LeadsDown(), turned into one comparison for each entry.
void UpDownPaths::FindPorts(NodeId from) {
  constexpr Reach kNoSwitchHasIt = kOutOfReach - 2;
  const size_t count = tree_.size();
  uint8_t* const choices = choices_[from].data();
  PortNum* const ports = any_port_[from].data();
  std::vector<Reach> wanted(count);
  for (const bool up : {true, false}) {
    std::transform(reach_[from].begin(), reach_[from].end(), wanted.begin(),
                   [parity = Reach{up}](Reach here) -> Reach {
                     return (here & 1) == parity ? Reach(here - 2) : kNoSwitchHasIt;
                   });
    for (const PortGroup& group : up ? tree_.up(from) : tree_.down(from)) {
      const PortNum port = tree_.topology().port(group.ports[0]).number;
      Offer(reach_[group.far], up, wanted.data(), port, group.ports.size(), choices, ports);
    }
  }
}

bool UpDownPaths::Leads(NodeId from, PortNum port, NodeId to) const {
  const PortId id = tree_.topology().PortOf(from, port);
  const NodeId far = id == kNone ? kNone : tree_.Far(id);
  if (far == kNone || tree_.level(far) == tree_.level(from)) return false;
  return tree_.level(far) > tree_.level(from) ? LeadsUp(reach_[from][to], reach_[far][to])
                                              : LeadsDown(reach_[from][to], reach_[far][to]);
}

std::vector<Reach> UpDownPaths::Towards(NodeId to) const {
  std::vector<Reach> column(tree_.size());
  for (NodeId from = 0; from < tree_.size(); ++from) column[from] = reach_[from][to];
  return column;
}

}  // namespace ibverify::routing
