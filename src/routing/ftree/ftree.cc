#include "src/routing/ftree/ftree.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace ibverify::routing {
namespace {

// An insertion sort, as a list is nearly in order from its last use.
template <class Before>
void Resort(std::vector<uint32_t>& list, bool& sorted, Before before) {
  if (std::exchange(sorted, true)) return;
  for (size_t i = 1; i < list.size(); ++i) {
    for (size_t j = i; j > 0 && before(list[j], list[j - 1]); --j) std::swap(list[j], list[j - 1]);
  }
}

}  // namespace

FtreeRouter::FtreeRouter(const UpDownPaths& paths)
    : paths_(paths),
      tree_(paths.tree()),
      groups_(tree_.groups().size()),
      cables_(tree_.topology().switch_port_count()),
      switches_(tree_.size()),
      unrouted_(tree_.level_count()) {
  for (NodeId at = 0; at < tree_.size(); ++at) {
    switches_[at].has_hosts = !tree_.hosts(at).empty();
    for (const PortGroup& group : tree_.up(at)) {
      groups_[group.id] = {.child = at, .parent = group.far, .ports = group.ports};
      switches_[at].up.push_back(group.id);
      switches_[group.far].down.push_back(group.id);
    }
  }
}

std::span<const PortNum> FtreeRouter::RouteTo(NodeId to) {
  if (std::exchange(to_, to) != to) reach_ = paths_.Towards(to);
  ports_.assign(tree_.size(), kNoRoute);
  for (int level = 0; level < tree_.level_count(); ++level) {
    unrouted_[level] = tree_.switches(level).size();
  }
  SetPort(to, tree_.topology().PortOf(to, 0));
  Climb(to, /*main_path=*/true);
  return ports_;
}

NodeId FtreeRouter::main_parent() const {
  return switches_[to_].up.empty() ? to_ : groups_[switches_[to_].up.front()].parent;
}

bool FtreeRouter::ClimbsBefore(uint32_t a, uint32_t b) const {
  const Group& first = groups_[a];
  const Group& second = groups_[b];
  if (first.counters.down != second.counters.down) {
    return first.counters.down < second.counters.down;
  }
  if (least_down(first.parent) != least_down(second.parent)) {
    return least_down(first.parent) < least_down(second.parent);
  }
  return first.parent < second.parent;  // Switches are numbered by GUID.
}

// The main path takes the first group at each level, and gets to claim all that
// it can reach before a secondary path does.
void FtreeRouter::Climb(NodeId at, bool main_path) {
  Descend(at);
  Switch& here = switches_[at];
  Resort(here.up, here.up_sorted, [&](uint32_t a, uint32_t b) { return ClimbsBefore(a, b); });
  for (const uint32_t id : here.up) {
    Group& group = groups_[id];
    if (ports_[group.parent] != kNoRoute || !LeadsDown(reach_[group.parent], reach_[at])) continue;
    const PortId cable = LeastLoaded(group, &Counters::down);
    SetPort(group.parent, tree_.topology().port(cable).peer);
    if (main_path) CountDownRoute(group, cable);
    Climb(group.parent, std::exchange(main_path, false));
  }
}

bool FtreeRouter::Descend(NodeId at) {
  Switch& here = switches_[at];
  bool used = here.has_hosts;
  const auto lower_levels = std::span(unrouted_).first(tree_.level(at));
  if (std::ranges::all_of(lower_levels, [](uint32_t count) { return count == 0; })) return used;
  Resort(here.down, here.down_sorted, [&](uint32_t a, uint32_t b) {
    return std::tie(groups_[a].counters.up, a) < std::tie(groups_[b].counters.up, b);
  });
  for (const uint32_t id : here.down) {
    Group& group = groups_[id];
    if (ports_[group.child] != kNoRoute || !LeadsUp(reach_[group.child], reach_[at])) continue;
    const PortId cable = LeastLoaded(group, &Counters::up);
    SetPort(group.child, cable);
    if (!Descend(group.child)) continue;
    ++cables_[cable].up;
    ++group.counters.up;
    here.down_sorted = false;
    used = true;
  }
  return used;
}

PortId FtreeRouter::LeastLoaded(const Group& group, uint32_t Counters::*direction) const {
  return std::ranges::min(group.ports, {}, [&](PortId port) { return cables_[port].*direction; });
}

void FtreeRouter::SetPort(NodeId at, PortId port) {
  ports_[at] = port - tree_.topology().node(at).first_port;
  --unrouted_[tree_.level(at)];
}

void FtreeRouter::CountDownRoute(Group& group, PortId cable) {
  ++cables_[cable].down;
  switches_[group.child].up_sorted = false;
  Switch& parent = switches_[group.parent];
  if (group.counters.down++ != parent.least_down) return;
  const auto load = [&](uint32_t id) { return groups_[id].counters.down; };
  const uint32_t least = load(std::ranges::min(parent.down, {}, load));
  if (std::exchange(parent.least_down, least) == least) return;
  for (const uint32_t id : parent.down) switches_[groups_[id].child].up_sorted = false;
}

// The hosts of a leaf can swap routes. They take them in the order of the main
// paths' planes, which unlike the order of GUIDs is the same in every pod.
SlotRoutes RouteByCounters(const UpDownPaths& paths, const HostOrder& order, unsigned rotation) {
  const Tree& tree = paths.tree();
  SlotRoutes routes(tree.size(), order.slots.size(), kNoRoute);
  FtreeRouter router(paths);
  for (const Run& run : order.runs) {
    std::map<NodeId, uint32_t> uses;
    std::map<std::tuple<uint32_t, NodeId, NodeId>, std::vector<PortNum>> made;
    for (uint32_t i = 0; i < run.size; ++i) {
      const std::span<const PortNum> ports = router.RouteTo(run.at);
      const NodeId parent = router.main_parent();
      made[{uses[parent]++, tree.Plane(parent), parent}].assign(ports.begin(), ports.end());
    }
    for (uint32_t i = rotation; const auto& [key, ports] : made) {
      const uint32_t slot = run.first + i++ % run.size;
      for (NodeId at = 0; at < ports.size(); ++at) routes[at][slot] = ports[at];
      routes[run.at][slot] = kNoRoute;
    }
  }
  return routes;
}

}  // namespace ibverify::routing
