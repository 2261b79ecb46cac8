#include "src/routing/balanced/shift_sweep.h"

#include <algorithm>

#include "src/routing/balanced/path_search.h"

namespace ibverify::routing {
namespace {

class Sweep {
 public:
  Sweep(const Flows& flows, LinkLoads& loads, SlotRoutes& routes)
      : flows_(flows), tree_(flows.paths().tree()), loads_(loads), routes_(routes) {
    size_t longest = 0;
    for (const Run& run : flows.order().runs) {
      if (!tree_.hosts(run.at).empty()) sources_.push_back(run);
      longest = std::max<size_t>(longest, run.size);
    }
    ending_.resize(longest + 1);
  }

  // Calls `visit(source, slot)` in the first shift of each flow that is `wanted(switch, slot)`.
  template <class Wanted, class Visit>
  SweepOutcome ForEachFlow(Wanted wanted, Visit visit) {
    constexpr uint32_t kPaceSteps = 64;
    const uint32_t slots = flows_.order().slots.size();
    std::vector<std::pair<const Run*, uint32_t>> starting(sources_.size() + 1);
    for (uint32_t shift = 1, step = 0; shift < slots; ++shift) {
      std::rotate(ending_.begin(), ending_.begin() + 1, ending_.end());
      for (const PortId link : ending_.front()) loads_.Leave(link);
      ending_.front().clear();
      while (step * slots < shift * kPaceSteps) loads_.Advance(step++, kPaceSteps);
      size_t count = 0;
      for (const Run& source : sources_) {
        const uint32_t slot = source.end() - 1 + shift;
        starting[count] = {&source, slot < slots ? slot : slot - slots};
        count += wanted(source.at, starting[count].second);
      }
      for (size_t i = 0; i < count; ++i) visit(*starting[i].first, starting[i].second);
    }
    return outcome_;
  }

  uint32_t congestion() const { return outcome_.congestion; }

  // Counts a flow on its links until its run of shifts ends.
  void Occupy(const Run& source, const Path& path) {
    uint32_t worst = 0;
    for (const PortId link : path) {
      worst = std::max(worst, loads_.Enter(link));
      ending_[source.size].push_back(link);
    }
    if (worst > outcome_.congestion) outcome_ = {worst, 0};
    outcome_.worst_flows += worst == outcome_.congestion;
  }

  void Place(const Run& source, uint32_t slot, const Path& path) {
    const int32_t hosts = tree_.hosts(source.at).size();
    for (NodeId at = source.at; const PortId link : path) {
      routes_[at][slot] = link - flows_.Link(at, 0);
      loads_.AddRoutes(link, hosts);
      at = loads_.far(link);
    }
    Occupy(source, path);
  }

 private:
  const Flows& flows_;
  const Tree& tree_;
  LinkLoads& loads_;
  SlotRoutes& routes_;
  std::vector<Run> sources_;
  std::vector<std::vector<PortId>> ending_;  // By the shifts left.
  SweepOutcome outcome_;
};

}  // namespace

SweepOutcome PlaceBrokenFlows(const Flows& flows, const SlotRoutes& pattern,
                              const Flows::Survey& survey, const LoadBounds& bounds,
                              SlotRoutes& routes) {
  LinkLoads loads(flows.paths().tree(), bounds, survey.routes);
  const uint32_t shifts = flows.order().slots.size() - 1;
  for (PortId link = 0; link < survey.routes.size(); ++link) {
    for (uint32_t counted = 0; counted < survey.routes[link]; counted += shifts) loads.Enter(link);
  }
  PathSearch search(flows, loads, routes);
  Sweep sweep(flows, loads, routes);
  return sweep.ForEachFlow(
      [&](NodeId from, uint32_t slot) { return survey.broken.Test(from, slot); },
      [&](const Run& source, uint32_t slot) {
        const PortNum usual = pattern[source.at][slot];
        sweep.Place(source, slot, search.Find(source.at, slot, usual, sweep.congestion()));
      });
}

SweepOutcome MendFlows(const Flows& flows, const LoadBounds& bounds, uint32_t limit,
                       SlotRoutes& routes) {
  const Tree& tree = flows.paths().tree();
  const Flows::Survey survey = flows.Take(routes);
  LinkLoads loads(tree, bounds, survey.routes);
  PathSearch search(flows, loads, routes);
  Sweep sweep(flows, loads, routes);
  const auto mend = [&](const Run& source, uint32_t slot) {
    Path path;
    bool counted = !survey.broken.Test(source.at, slot);
    if (!flows.Follow(routes, source.at, slot, path)) {
      path.assign(search.Find(source.at, slot, kNoRoute, sweep.congestion()));
    }
    // An entry above the leaves also steers other flows, which are already counted.
    if (loads.Congestion(path) > limit && tree.level(source.at) <= tree.leaf_level()) {
      const PortNum entry = std::exchange(routes[source.at][slot], kNoRoute);
      const Path& other = search.Find(source.at, slot, kNoRoute, limit);
      routes[source.at][slot] = entry;
      if (loads.Congestion(other) < loads.Congestion(path)) {
        const int32_t hosts = std::exchange(counted, false) ? tree.hosts(source.at).size() : 0;
        for (const PortId link : path) loads.AddRoutes(link, -hosts);
        path.assign(other);
      }
    }
    counted ? sweep.Occupy(source, path) : sweep.Place(source, slot, path);
  };
  return sweep.ForEachFlow([&](NodeId from, uint32_t slot) { return flows.Exists(from, slot); },
                           mend);
}

}  // namespace ibverify::routing
