#include "src/routing/path_search.h"

#include "src/fabric/generate/random.h"

namespace ibverify::routing {
namespace {

constexpr int64_t kNever = INT64_MAX / 4;
// The links to try before a tolerable path will do, and before any will.
constexpr int kEffort = 48;
constexpr int kUtmostEffort = 4096;
// In flows: what the first step of crowding costs, and how far ahead a link in
// the middle of a path may get for free.
constexpr int64_t kCrowdingCost = 256;
constexpr int64_t kGrace = 8;

std::vector<PortId> LinksOf(std::span<const PortGroup> groups) {
  std::vector<PortId> links;
  for (const PortGroup& group : groups)
    links.insert(links.end(), group.ports.begin(), group.ports.end());
  return links;
}

}  // namespace

LinkLoads::LinkLoads(const Tree& tree, const LoadBounds& bounds, std::span<const uint32_t> routes)
    : links_(routes.size()), unavoidable_(bounds.congestion), crowding_cost_(0) {
  for (PortId link = 0; link < links_.size(); ++link) {
    links_[link].room = static_cast<int32_t>(bounds.fair_routes[link] - routes[link]);
    links_[link].far = tree.Far(link);
  }
  for (NodeId at = 0; at < tree.size(); ++at) {
    crowding_cost_ = std::max<int64_t>(crowding_cost_, kCrowdingCost * tree.hosts(at).size());
  }
}

PathSearch::PathSearch(const Flows& flows, const LinkLoads& loads, const SlotRoutes& routes,
                       const SlotBits& fixed, unsigned seed)
    : flows_(flows),
      tree_(flows.paths().tree()),
      loads_(loads),
      routes_(routes),
      fixed_(fixed),
      switches_(tree_.size()),
      reach_by_destination_(tree_.size()),
      arrivals_(tree_.size(), kNever) {
  const UpDownPaths& paths = flows.paths();
  Random random(seed);
  for (NodeId at = 0; at < tree_.size(); ++at) {
    Switch& here = switches_[at];
    here.up = LinksOf(tree_.up(at));
    here.down = LinksOf(tree_.down(at));
    if (seed != 0) here.up = random.Shuffled(here.up);
    for (const Run& run : flows.order().runs) {
      here.one_way_down &= Climbs(paths.reach(at)[run.at]) || paths.choices(at)[run.at] < 2;
    }
  }
  for (const Run& run : flows.order().runs) reach_by_destination_[run.at] = paths.Towards(run.at);
}

const Path& PathSearch::Find(NodeId from, uint32_t slot, bool keep_first, uint32_t tolerable) {
  slot_ = slot;
  to_ = flows_.destination(slot);
  reach_ = reach_by_destination_[to_].data();
  tolerable_ = tolerable;
  grace_ = kGrace * tree_.hosts(from).size();
  effort_ = kEffort;
  settled_ = false;
  best_cost_ = kNever;
  ListStarts(from, keep_first);
  while (!starts_.empty()) {
    Start& cheapest = *std::ranges::min_element(starts_, {}, &Start::cost);
    start_ = std::exchange(cheapest, starts_.back());
    starts_.pop_back();
    if (Done()) break;
    path_.clear();
    path_.push_back(start_.link);
    Extend(loads_[start_.link].far, start_.cost);
    if (Done()) break;
  }
  return best_;
}

void PathSearch::ListStarts(NodeId from, bool keep_first) {
  const Topology& topology = tree_.topology();
  const std::vector<PortId>& last_links = switches_[to_].up;
  for (const PortId link : last_links) {
    int64_t& arrival = arrivals_[tree_.Plane(loads_[link].far)];
    arrival = std::min(arrival, EndCost(loads_[topology.port(link).peer]));
  }
  starts_.clear();
  const auto add = [&](PortId link) {
    const int64_t known = arrivals_[tree_.Plane(loads_[link].far)];
    const int64_t arrival = known == kNever || loads_[link].far == to_ ? 0 : known;
    starts_.push_back({EndCost(loads_[link]) + arrival, arrival, link});
  };
  if (keep_first && routes_[from][slot_] != kNoRoute) {
    add(flows_.Link(from, routes_[from][slot_]));
  } else if (Climbs(reach_[from])) {
    for (const PortId link : switches_[from].up) {
      if (LeadsUp(reach_[from], reach_[loads_[link].far])) add(link);
    }
  } else {
    for (const PortId link : switches_[from].down) {
      if (LeadsDown(reach_[from], reach_[loads_[link].far])) add(link);
    }
  }
  for (const PortId link : last_links) arrivals_[tree_.Plane(loads_[link].far)] = kNever;
}

void PathSearch::Extend(NodeId at, int64_t cost) {
  if (at == to_) {
    best_cost_ = cost;
    best_.assign(path_);
    settled_ = loads_.Congestion(best_) <= tolerable_;
    return;
  }
  Switch& here = switches_[at];
  const bool climbs = Climbs(reach_[at]);
  if (!climbs && here.one_way_down) {
    return Take(flows_.Link(at, flows_.paths().any_port(at)[to_]), cost);
  }
  if (fixed_.Test(at, slot_) && routes_[at][slot_] != kNoRoute) {
    return Take(flows_.Link(at, routes_[at][slot_]), cost);
  }
  const std::vector<PortId>& links = climbs ? here.up : here.down;
  for (size_t tried = 0; tried < links.size() && !Done(); ++tried) {
    if (++here.turn >= links.size()) here.turn = 0;
    const PortId link = links[here.turn];
    const Reach far = reach_[loads_[link].far];
    if (climbs ? LeadsUp(reach_[at], far) : LeadsDown(reach_[at], far)) Take(link, cost);
  }
}

void PathSearch::Take(PortId link, int64_t cost) {
  const LinkLoads::Link& load = loads_[link];
  cost += load.far == to_
              ? EndCost(load) - start_.arrival
              : loads_.Crowding(load) + std::max<int64_t>(0, loads_.Lead(load) - grace_);
  if (--effort_ < -kUtmostEffort && best_cost_ != kNever) settled_ = true;
  if (cost >= best_cost_) return;
  path_.push_back(link);
  Extend(load.far, cost);
  path_.pop_back();
}

}  // namespace ibverify::routing
