#include "src/routing/balanced/path_search.h"

namespace ibverify::routing {
namespace {

constexpr int64_t kNever = INT64_MAX;
// The links to try before a tolerable path will do, and before any will.
constexpr int kEffort = 32;
constexpr int kUtmostEffort = 4096;

// A price is a cost with an index in its low byte, which keeps loops over links free of branches.
constexpr int64_t Price(int64_t cost, size_t index) {
  return cost * 256 + static_cast<int64_t>(index);
}
constexpr int64_t CostOf(int64_t price) { return price >> 8; }
constexpr uint32_t IndexOf(int64_t price) { return price & 0xFF; }

}  // namespace

PathSearch::PathSearch(const Flows& flows, const LinkTable& table, const LinkLoads& loads,
                       const SlotRoutes& routes)
    : flows_(flows),
      table_(table),
      loads_(loads),
      routes_(routes),
      tolerance_(loads.tolerance()),
      near_tie_(tolerance_ / 4),
      turns_(flows.tree().size()) {}

const LinkPath& PathSearch::Find(NodeId from, uint32_t slot, PortNum usual, uint32_t tolerable) {
  slot_ = slot;
  to_ = flows_.destination(slot);
  arrivals_ = table_.Arrivals(from, to_);
  tolerable_ = tolerable;
  effort_ = kEffort;
  settled_ = false;
  best_cost_ = kNever;
  if (const PortNum set = routes_[from][slot]; set != kNoRoute) {
    // The search ends at a path that is no dearer than the cheapest last link.
    const LinkId first = table_.LinkOf(from, set);
    start_ = StartOn(first, 0);
    Try(first);
    return best_;
  }
  const LinkId usual_link = usual == kNoRoute ? kNoLink : table_.LinkOf(from, usual);
  if (usual_link != kNoLink && flows_.many() && TryUsual(usual_link)) return best_;
  for (int64_t cheapest = ListStarts(from, usual_link); cheapest != kNever;) {
    const LinkId first = NextLink(from, IndexOf(cheapest));
    if (Leads(from, first)) {
      start_ = StartOn(first, first == usual_link ? near_tie_ : 0);
      if (Done()) break;
      Try(first);
      if (Done()) break;
    }
    starts_[IndexOf(cheapest)] = kNever;
    cheapest = std::ranges::min(std::span(starts_).first(LinkCount(from)));
  }
  return best_;
}

inline size_t PathSearch::LinkCount(NodeId from) const {
  return Climbs(ReachOf(from)) ? table_[from].uplinks : table_[from].downlinks;
}

inline bool PathSearch::Leads(NodeId from, LinkId link) const {
  return (ReachOf(loads_.far(link)) | !Descends(link)) == ReachOf(from) - 2;
}

inline LinkId PathSearch::NextLink(NodeId from, size_t index) const {
  return Climbs(ReachOf(from)) ? UpwardsOn(table_[from].first_cable + index)
                               : table_.Downlinks(from)[index];
}

// The cost of the cheapest last link out of a plane, or LinkLoads::kMissing.
inline int32_t PathSearch::Arrival(uint16_t plane) const {
  LinkId last = arrivals_[plane];
  int32_t cost = loads_.cost(last);
  while (table_.has_twins() && (last = table_.Twin(last)) != kNoLink) {
    cost = std::min(cost, loads_.cost(last));
  }
  return cost;
}

inline PathSearch::Start PathSearch::StartOn(LinkId first, int32_t discount) const {
  const uint16_t plane = table_.PlaneOf(CableOf(first));
  int32_t arrival = Arrival(plane);
  if (arrival == LinkLoads::kMissing) arrival = 0;
  return {int64_t{loads_.cost(first)} + arrival - discount, arrival, arrivals_[plane]};
}

// A flow that broke in the middle of the tree left room on its first and last links.
// If they have no surplus and the rest of the way is free, no other plane is priced.
bool PathSearch::TryUsual(LinkId first) {
  start_ = StartOn(first, near_tie_);
  if (start_.cost > 0) return false;
  Try(first);
  return best_cost_ <= start_.cost;
}

// Prices each first link with the cheapest last link of its plane, and returns the least.
// A plane that has none seldom leads to the destination, and comes last.
int64_t PathSearch::ListStarts(NodeId from, LinkId usual) {
  const auto list = [&](size_t count, auto first_link) {
    int64_t cheapest = kNever;
    for (size_t i = 0; i < count; ++i) {
      const LinkId link = first_link(i);
      const int64_t cost = int64_t{loads_.cost(link)} + Arrival(table_.PlaneOf(CableOf(link)));
      starts_[i] = Price(cost - (link == usual ? near_tie_ : 0), i);
      cheapest = std::min(cheapest, starts_[i]);
    }
    return cheapest;
  };
  const LinkTable::Switch node = table_[from];
  if (Climbs(ReachOf(from))) {
    return list(node.uplinks, [&](size_t i) { return UpwardsOn(node.first_cable + i); });
  }
  return list(node.downlinks, [&](size_t i) { return table_.Downlinks(from)[i]; });
}

void PathSearch::Try(LinkId first) {
  path_.clear();
  path_.push_back(first);
  Extend(first, start_.cost);
}

// Follows the entries that are set, and tries each link where there is a choice.
void PathSearch::Extend(LinkId link, int64_t cost) {
  const size_t length = path_.size();
  for (NodeId at = loads_.far(link); at != to_; at = loads_.far(link)) {
    link = SetLink(link, at);
    if (link == kNoLink) Branch(at, cost);
    if (link == kNoLink || !Take(link, cost)) return path_.resize(length);
  }
  best_cost_ = cost;
  best_.assign(path_);
  settled_ = cost > start_.cost && loads_.Congestion(best_) <= tolerable_;
  path_.resize(length);
}

// The link that follows `in` at the switch where that ends, or none if there is a choice.
inline LinkId PathSearch::SetLink(LinkId in, NodeId at) const {
  // Most switches need no look at the reach, which would miss the cache.
  const bool descends = Descends(in) || table_[at].uplinks == 0 || !Climbs(ReachOf(at));
  if (descends && table_[at].one_way_down) {
    const bool last = loads_.far(UpwardsOn(CableOf(start_.last))) == at;
    return last ? start_.last : table_.WayDown(at, to_);
  }
  const PortNum set = routes_[at][slot_];
  return set == kNoRoute ? kNoLink : table_.LinkOf(at, set);
}

void PathSearch::Branch(NodeId at, int64_t cost) {
  const size_t count = LinkCount(at);
  for (size_t tried = 0; tried < count && !Done(); ++tried) {
    if (++turns_[at] >= count) turns_[at] = 0;
    const LinkId link = NextLink(at, turns_[at]);
    int64_t further = cost;
    if (!Leads(at, link) || !Take(link, further)) continue;
    Extend(link, further);
    path_.resize(path_.size() - 1);
  }
}

// Adds a link to the path and its cost to `cost`, unless the best path is then no dearer.
inline bool PathSearch::Take(LinkId link, int64_t& cost) {
  cost += loads_.far(link) == to_ ? loads_.cost(link) - start_.arrival
                                  : std::max(0, loads_.cost(link) - tolerance_);
  if (--effort_ < -kUtmostEffort && best_cost_ != kNever) settled_ = true;
  if (cost >= best_cost_) return false;
  path_.push_back(link);
  return true;
}

}  // namespace ibverify::routing
