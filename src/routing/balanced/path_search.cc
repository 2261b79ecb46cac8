#include "src/routing/balanced/path_search.h"

namespace ibverify::routing {
namespace {

constexpr int64_t kNever = INT64_MAX;
// The links to try before a tolerable path will do, and before any will.
constexpr int kEffort = 32;
constexpr int kUtmostEffort = 4096;

constexpr LinkId kNoLink{kNone};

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
      turns_(flows.tree().size()),
      arrivals_(flows.tree().size()) {}

const LinkPath& PathSearch::Find(NodeId from, uint32_t slot, PortNum usual, uint32_t tolerable) {
  slot_ = slot;
  to_ = flows_.destination(slot);
  reach_ = table_.Towards(to_);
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
  const size_t count = Climbs(reach_[from]) ? table_[from].uplinks : table_[from].downlinks;
  for (int64_t cheapest = ListStarts(from, count, usual_link); cheapest != kNever;) {
    const LinkId first = NextLink(from, IndexOf(cheapest));
    const int64_t arrival = arrivals_[table_.PlaneOf(CableOf(first))];
    start_ = {CostOf(cheapest), 0, kNoLink};
    if (arrival != kNever) {
      start_.arrival = CostOf(arrival);
      start_.last = DownwardsOn(table_[to_].first_cable + IndexOf(arrival));
    }
    if (Done()) break;
    Try(first);
    if (Done()) break;
    starts_[IndexOf(cheapest)] = kNever;
    cheapest = kNever;
    for (size_t i = 0; i < count; ++i) cheapest = std::min(cheapest, starts_[i]);
  }
  return best_;
}

LinkId PathSearch::NextLink(NodeId from, size_t index) const {
  return Climbs(reach_[from]) ? UpwardsOn(table_[from].first_cable + index)
                              : table_.Downlinks(from)[index];
}

PathSearch::Start PathSearch::StartOn(LinkId first, int32_t discount) const {
  const uint16_t plane = table_.PlaneOf(CableOf(first));
  const LinkTable::Switch& home = table_[to_];
  Start start{0, 0, kNoLink};
  for (uint32_t cable = home.first_cable; cable < home.first_cable + home.uplinks; ++cable) {
    if (table_.PlaneOf(cable) != plane) continue;
    const int32_t arrival = loads_.cost(DownwardsOn(cable));
    if (start.last == kNoLink || arrival < start.arrival) start = {0, arrival, DownwardsOn(cable)};
  }
  start.cost = int64_t{loads_.cost(first)} + start.arrival - discount;
  return start;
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
int64_t PathSearch::ListStarts(NodeId from, size_t count, LinkId usual) {
  int64_t* const arrivals = arrivals_.data();
  const Reach* const reach = reach_;
  const Reach climbs = Climbs(reach[from]);
  const Reach nearer = reach[from] - 2;
  const uint32_t first_cable = table_[from].first_cable;
  const LinkId* const down = table_.Downlinks(from).data();
  const auto first_link = [=](size_t i) { return climbs ? UpwardsOn(first_cable + i) : down[i]; };
  for (size_t i = 0; i < count; ++i) arrivals[table_.PlaneOf(CableOf(first_link(i)))] = kNever;
  const LinkTable::Switch home = table_[to_];
  for (size_t i = 0; i < home.uplinks; ++i) {
    int64_t& arrival = arrivals[table_.PlaneOf(home.first_cable + i)];
    arrival = std::min(arrival, Price(loads_.cost(DownwardsOn(home.first_cable + i)), i));
  }
  int64_t cheapest = kNever;
  for (size_t i = 0; i < count; ++i) {
    const LinkId link = first_link(i);
    const int64_t arrival = arrivals[table_.PlaneOf(CableOf(link))];
    const int64_t cost = loads_.cost(link) + (arrival == kNever ? 0 : CostOf(arrival)) -
                         (link == usual ? near_tie_ : 0);
    const int64_t leads = -static_cast<int64_t>((reach[loads_.far(link)] | climbs) == nearer);
    starts_[i] = (Price(cost, i) & leads) | (kNever & ~leads);
    cheapest = std::min(cheapest, starts_[i]);
  }
  return cheapest;
}

void PathSearch::Try(LinkId first) {
  path_.clear();
  path_.push_back(first);
  Extend(loads_.far(first), start_.cost);
}

// Follows the entries that are set, and tries each link where there is a choice.
void PathSearch::Extend(NodeId at, int64_t cost) {
  const size_t length = path_.size();
  for (LinkId link = kNoLink; at != to_; at = loads_.far(link)) {
    link = SetLink(at);
    if (link == kNoLink) Branch(at, cost);
    if (link == kNoLink || !Take(link, cost)) return path_.resize(length);
  }
  best_cost_ = cost;
  best_.assign(path_);
  settled_ = cost > start_.cost && loads_.Congestion(best_) <= tolerable_;
  path_.resize(length);
}

inline LinkId PathSearch::SetLink(NodeId at) const {
  if (!table_[at].one_way_down || Climbs(reach_[at])) {
    const PortNum set = routes_[at][slot_];
    return set == kNoRoute ? kNoLink : table_.LinkOf(at, set);
  }
  const bool last = start_.last != kNoLink && loads_.far(UpwardsOn(CableOf(start_.last))) == at;
  return last ? start_.last : table_.LinkOf(at, flows_.paths().any_port(at)[to_]);
}

void PathSearch::Branch(NodeId at, int64_t cost) {
  const bool climbs = Climbs(reach_[at]);
  const size_t count = climbs ? table_[at].uplinks : table_[at].downlinks;
  for (size_t tried = 0; tried < count && !Done(); ++tried) {
    if (++turns_[at] >= count) turns_[at] = 0;
    const LinkId link = NextLink(at, turns_[at]);
    int64_t further = cost;
    if ((reach_[loads_.far(link)] | climbs) != reach_[at] - 2 || !Take(link, further)) continue;
    Extend(loads_.far(link), further);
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
