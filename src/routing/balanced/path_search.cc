#include "src/routing/balanced/path_search.h"

namespace ibverify::routing {
namespace {

constexpr int64_t kNever = INT64_MAX;
constexpr int32_t kNoArrival = INT32_MAX;
// The links to try before a tolerable path will do, and before any will.
constexpr int kEffort = 32;
constexpr int kUtmostEffort = 4096;

}  // namespace

PathSearch::PathSearch(const Flows& flows, const LinkLoads& loads, const SlotRoutes& routes)
    : flows_(flows),
      tree_(flows.paths().tree()),
      loads_(loads),
      routes_(routes),
      grace_(loads.grace()),
      near_tie_(grace_ / 4),
      switches_(tree_.size()),
      reach_by_destination_(tree_.size()),
      arrivals_(tree_.size(), kNoArrival),
      starts_(kMaxPortNum) {
  const UpDownPaths& paths = flows.paths();
  links_.reserve(tree_.topology().switch_port_count());  // The switches point into it.
  const auto keep = [&](std::span<const PortGroup> groups) {
    const size_t first = links_.size();
    for (const PortGroup& group : groups)
      links_.insert(links_.end(), group.ports.begin(), group.ports.end());
    return std::span(links_).subspan(first);
  };
  for (NodeId at = 0; at < tree_.size(); ++at) {
    Switch& here = switches_[at];
    here.up = keep(tree_.up(at));
    here.down = keep(tree_.down(at));
    for (const Run& run : flows.order().runs) {
      here.one_way_down &= Climbs(paths.reach(at)[run.at]) || paths.choices(at)[run.at] < 2;
    }
  }
  for (const PortId link : links_) reverses_.push_back(tree_.topology().port(link).peer);
  for (const Run& run : flows.order().runs) reach_by_destination_[run.at] = paths.Towards(run.at);
}

const Path& PathSearch::Find(NodeId from, uint32_t slot, PortNum usual, uint32_t tolerable) {
  slot_ = slot;
  to_ = flows_.destination(slot);
  reach_ = reach_by_destination_[to_].data();
  tolerable_ = tolerable;
  effort_ = kEffort;
  settled_ = false;
  best_cost_ = kNever;
  PriceArrivals();
  ListStarts(from, usual == kNoRoute ? kNone : flows_.Link(from, usual));
  for (const PortId link : switches_[to_].up) arrivals_[tree_.Plane(loads_.far(link))] = kNoArrival;
  while (start_count_ > 0) {
    // The index rides in the low byte, which keeps the loop free of branches.
    int64_t cheapest = kNever;
    for (size_t i = 0; i < start_count_; ++i)
      cheapest = std::min<int64_t>(cheapest, starts_[i].cost * 256 + i);
    start_ = std::exchange(starts_[cheapest & 0xFF], starts_[start_count_ - 1]);
    --start_count_;
    if (Done()) break;
    path_.clear();
    path_.push_back(start_.link);
    Extend(loads_.far(start_.link), start_.cost);
    if (Done()) break;
  }
  return best_;
}

void PathSearch::PriceArrivals() {
  for (const PortId& link : switches_[to_].up) {
    int32_t& arrival = arrivals_[tree_.Plane(loads_.far(link))];
    arrival = std::min(arrival, loads_.cost(reverses_[&link - links_.data()]));
  }
}

void PathSearch::ListStarts(NodeId from, PortId usual) {
  size_t count = 0;
  const auto offer = [&](PortId link, bool leads) {
    const int32_t known = arrivals_[tree_.Plane(loads_.far(link))];
    const int32_t arrival = known == kNoArrival ? 0 : known;
    starts_[count] = {int64_t{loads_.cost(link)} + arrival - (link == usual ? near_tie_ : 0),
                      arrival, link};
    count += leads;
  };
  const Reach here = reach_[from];
  if (routes_[from][slot_] != kNoRoute) {
    offer(flows_.Link(from, routes_[from][slot_]), true);
  } else if (Climbs(here)) {
    for (const PortId link : switches_[from].up)
      offer(link, LeadsUp(here, reach_[loads_.far(link)]));
  } else {
    for (const PortId link : switches_[from].down)
      offer(link, LeadsDown(here, reach_[loads_.far(link)]));
  }
  start_count_ = count;
}

void PathSearch::Extend(NodeId at, int64_t cost) {
  if (at == to_) {
    best_cost_ = cost;
    best_.assign(path_);
    settled_ = cost > start_.cost && loads_.Congestion(best_) <= tolerable_;
    return;
  }
  Switch& here = switches_[at];
  const bool climbs = Climbs(reach_[at]);
  const PortNum set =
      !climbs && here.one_way_down ? flows_.paths().any_port(at)[to_] : routes_[at][slot_];
  if (set != kNoRoute) return Take(flows_.Link(at, set), cost);
  const std::span<const PortId> links = climbs ? here.up : here.down;
  for (size_t tried = 0; tried < links.size() && !Done(); ++tried) {
    if (++here.turn >= links.size()) here.turn = 0;
    const PortId link = links[here.turn];
    const Reach far = reach_[loads_.far(link)];
    if (climbs ? LeadsUp(reach_[at], far) : LeadsDown(reach_[at], far)) Take(link, cost);
  }
}

void PathSearch::Take(PortId link, int64_t cost) {
  const NodeId far = loads_.far(link);
  cost += far == to_ ? loads_.cost(link) - start_.arrival : std::max(0, loads_.cost(link) - grace_);
  if (--effort_ < -kUtmostEffort && best_cost_ != kNever) settled_ = true;
  if (cost >= best_cost_) return;
  path_.push_back(link);
  Extend(far, cost);
  path_.pop_back();
}

}  // namespace ibverify::routing
