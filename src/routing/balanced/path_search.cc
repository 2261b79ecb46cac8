#include "src/routing/balanced/path_search.h"

#include "src/routing/tree/parallel.h"

namespace ibverify::routing {
namespace {

constexpr int64_t kNever = INT64_MAX;
// The links to try before a tolerable path will do, and before any will.
constexpr int kEffort = 32;
constexpr int kUtmostEffort = 4096;

}  // namespace

SearchTables::SearchTables(const Flows& flows)
    : switches_(flows.tree().size()),
      row_of_(switches_.size()),
      reach_(flows.sources().size(), switches_.size()) {
  const Tree& tree = flows.tree();
  const Topology& topology = tree.topology();
  links_.reserve(topology.switch_port_count());  // The switches point into it.
  const auto keep = [&](std::span<const PortGroup> groups) {
    const size_t first = links_.size();
    for (const PortGroup& group : groups) {
      for (const PortId port : group.ports) {
        links_.push_back({port, topology.port(port).peer, static_cast<uint16_t>(group.far),
                          static_cast<uint16_t>(tree.Plane(group.far))});
      }
    }
    return std::span(links_).subspan(first);
  };
  for (NodeId at = 0; at < tree.size(); ++at)
    switches_[at] = {keep(tree.up(at)), keep(tree.down(at))};
  for (uint32_t row = 0; const Run& source : flows.sources()) row_of_[source.at] = row++;
  ForEachIndex(tree.size(), [&](NodeId at) {
    const Reach* const reach = flows.paths().reach(at).data();
    const uint8_t* const choices = flows.paths().choices(at).data();
    uint8_t* cell = &reach_[0][at];
    bool choice = false;
    for (const size_t stride = tree.size(); const Run& source : flows.sources()) {
      choice |= !Climbs(reach[source.at]) && choices[source.at] > 1;
      *cell = reach[source.at];
      cell += stride;
    }
    switches_[at].one_way_down = !choice;
  });
}

PathSearch::PathSearch(const Flows& flows, const SearchTables& tables, const LinkLoads& loads,
                       const SlotRoutes& routes)
    : flows_(flows),
      tables_(tables),
      loads_(loads),
      routes_(routes),
      tolerance_(loads.tolerance()),
      near_tie_(tolerance_ / 4),
      turns_(flows.tree().size()),
      arrivals_(flows.tree().size()) {}

const Path& PathSearch::Find(NodeId from, uint32_t slot, PortNum usual, uint32_t tolerable) {
  slot_ = slot;
  to_ = flows_.destination(slot);
  reach_ = tables_.Towards(to_);
  tolerable_ = tolerable;
  effort_ = kEffort;
  settled_ = false;
  best_cost_ = kNever;
  const std::span<const SearchTables::Link> links =
      Climbs(reach_[from]) ? tables_[from].up : tables_[from].down;
  for (int64_t cheapest = ListStarts(links, from, usual); cheapest != kNever;) {
    const SearchTables::Link& link = links[cheapest & 0xFF];
    start_ = {cheapest >> 8, arrivals_[link.plane]};
    if (Done()) break;
    path_.clear();
    path_.push_back(link.id);
    Extend(link.far, start_.cost);
    if (Done()) break;
    starts_[cheapest & 0xFF] = kNever;
    cheapest = kNever;
    for (size_t i = 0; i < links.size(); ++i) cheapest = std::min(cheapest, starts_[i]);
  }
  return best_;
}

// Prices each first link with the cheapest last link of its plane, and returns
// the least. A price has its index in the low byte, which keeps the loops free of branches.
int64_t PathSearch::ListStarts(std::span<const SearchTables::Link> links, NodeId from,
                               PortNum usual) {
  constexpr int32_t kNoArrival = INT32_MAX;
  int32_t* const arrivals = arrivals_.data();
  for (const SearchTables::Link& link : links) arrivals[link.plane] = kNoArrival;
  for (const SearchTables::Link& link : tables_[to_].up) {
    arrivals[link.plane] = std::min(arrivals[link.plane], loads_.cost(link.reverse));
  }
  const PortId favoured = flows_.Link(from, usual);
  const PortNum set = routes_[from][slot_];
  const Reach* const reach = reach_;
  const Reach climbs = Climbs(reach[from]);
  const Reach nearer = reach[from] - 2;
  int64_t cheapest = kNever;
  for (size_t i = 0; i < links.size(); ++i) {
    const SearchTables::Link& link = links[i];
    int32_t& arrival = arrivals[link.plane];
    arrival = arrival == kNoArrival ? 0 : arrival;
    const int64_t cost =
        int64_t{loads_.cost(link.id)} + arrival - (link.id == favoured ? near_tie_ : 0);
    const bool leads =
        set != kNoRoute ? link.id == flows_.Link(from, set) : (reach[link.far] | climbs) == nearer;
    starts_[i] = leads ? cost * 256 + static_cast<int64_t>(i) : kNever;
    cheapest = std::min(cheapest, starts_[i]);
  }
  return cheapest;
}

void PathSearch::Extend(NodeId at, int64_t cost) {
  if (at == to_) {
    best_cost_ = cost;
    best_.assign(path_);
    settled_ = cost > start_.cost && loads_.Congestion(best_) <= tolerable_;
    return;
  }
  const SearchTables::Switch& here = tables_[at];
  const bool climbs = Climbs(reach_[at]);
  const PortNum set =
      !climbs && here.one_way_down ? flows_.paths().any_port(at)[to_] : routes_[at][slot_];
  if (set != kNoRoute) return Take(flows_.Link(at, set), loads_.far(flows_.Link(at, set)), cost);
  const std::span<const SearchTables::Link> links = climbs ? here.up : here.down;
  for (size_t tried = 0; tried < links.size() && !Done(); ++tried) {
    if (++turns_[at] >= links.size()) turns_[at] = 0;
    const SearchTables::Link& link = links[turns_[at]];
    if ((reach_[link.far] | climbs) == reach_[at] - 2) Take(link.id, link.far, cost);
  }
}

void PathSearch::Take(PortId link, NodeId far, int64_t cost) {
  cost +=
      far == to_ ? loads_.cost(link) - start_.arrival : std::max(0, loads_.cost(link) - tolerance_);
  if (--effort_ < -kUtmostEffort && best_cost_ != kNever) settled_ = true;
  if (cost >= best_cost_) return;
  path_.push_back(link);
  Extend(far, cost);
  path_.pop_back();
}

}  // namespace ibverify::routing
