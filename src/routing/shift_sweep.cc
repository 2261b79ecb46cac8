#include "src/routing/shift_sweep.h"

#include <algorithm>

#include "src/routing/path_search.h"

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

  // Calls `visit(source, slot)` in the first shift of each flow.
  template <class Visit>
  SweepOutcome ForEachFlow(Visit visit) {
    const uint32_t slots = flows_.order().slots.size();
    for (shift_ = 1; shift_ < slots; ++shift_) {
      std::vector<PortId>& ended = ending_[shift_ % ending_.size()];
      for (const PortId link : ended) --loads_[link].flows;
      ended.clear();
      loads_.SetProgress(shift_, slots);
      for (const Run& source : sources_) {
        const uint32_t slot = source.end() - 1 + shift_;
        visit(source, slot < slots ? slot : slot - slots);
      }
    }
    return outcome_;
  }

  uint32_t congestion() const { return outcome_.congestion; }

  // Counts a flow on its links until its run of shifts ends.
  void Occupy(const Run& source, const Path& path) {
    std::vector<PortId>& ending = ending_[(shift_ + source.size) % ending_.size()];
    uint32_t worst = 0;
    for (const PortId link : path) {
      worst = std::max<uint32_t>(worst, ++loads_[link].flows);
      ending.push_back(link);
    }
    if (worst > outcome_.congestion) outcome_ = {worst, 0};
    outcome_.worst_flows += worst == outcome_.congestion;
  }

  void Place(const Run& source, uint32_t slot, const Path& path) {
    for (NodeId at = source.at; const PortId link : path) {
      routes_[at][slot] = link - flows_.Link(at, 0);
      loads_[link].added += tree_.hosts(source.at).size();
      at = tree_.Far(link);
    }
    Occupy(source, path);
  }

 private:
  const Flows& flows_;
  const Tree& tree_;
  LinkLoads& loads_;
  SlotRoutes& routes_;
  std::vector<Run> sources_;
  std::vector<std::vector<PortId>> ending_;  // A ring over the coming shifts.
  uint32_t shift_ = 0;
  SweepOutcome outcome_;
};

}  // namespace

SweepOutcome PlaceBrokenFlows(const Flows& flows, const Flows::Survey& survey,
                              const LoadBounds& bounds, unsigned attempt, SlotRoutes& routes) {
  const Tree& tree = flows.paths().tree();
  LinkLoads loads(tree, bounds, survey.routes);
  const uint32_t shifts = flows.order().slots.size() - 1;
  for (PortId link = 0; link < survey.routes.size(); ++link) {
    loads[link].flows = (survey.routes[link] + shifts - 1) / shifts;
  }
  SlotBits fixed = survey.used;
  PathSearch search(flows, loads, routes, fixed, attempt);
  Sweep sweep(flows, loads, routes);
  return sweep.ForEachFlow([&](const Run& source, uint32_t slot) {
    if (!survey.broken.Test(source.at, slot)) return;
    const Path& path =
        search.Find(source.at, slot, fixed.Test(source.at, slot), sweep.congestion());
    for (NodeId at = source.at; const PortId link : path) {
      fixed.Set(std::exchange(at, tree.Far(link)), slot);
    }
    sweep.Place(source, slot, path);
  });
}

SweepOutcome MendFlows(const Flows& flows, const LoadBounds& bounds, uint32_t limit,
                       SlotRoutes& routes) {
  const Tree& tree = flows.paths().tree();
  const Flows::Survey survey = flows.Take(routes);
  LinkLoads loads(tree, bounds, survey.routes);
  SlotBits fixed(tree.size(), flows.order().slots.size());
  fixed.SetAll();
  PathSearch search(flows, loads, routes, fixed, 0);
  Sweep sweep(flows, loads, routes);
  Path path;
  return sweep.ForEachFlow([&](const Run& source, uint32_t slot) {
    if (!flows.Exists(source.at, slot)) return;
    bool moved = survey.broken.Test(source.at, slot);
    if (!flows.Follow(routes, source.at, slot, path)) {
      path.assign(search.Find(source.at, slot, /*keep_first=*/true, sweep.congestion()));
    }
    // An entry above the leaves also steers other flows, which are already counted.
    if (loads.Congestion(path) > limit && tree.level(source.at) <= tree.leaf_level()) {
      const Path& other = search.Find(source.at, slot, /*keep_first=*/false, limit);
      if (loads.Congestion(other) < loads.Congestion(path)) {
        for (const PortId link : path) loads[link].room += moved ? 0 : tree.hosts(source.at).size();
        path.assign(other);
        moved = true;
      }
    }
    moved ? sweep.Place(source, slot, path) : sweep.Occupy(source, path);
  });
}

}  // namespace ibverify::routing
