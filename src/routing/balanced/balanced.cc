#include "src/routing/balanced/balanced.h"

#include "src/routing/balanced/shift_pattern.h"
#include "src/routing/balanced/shift_sweep.h"
#include "src/routing/tree/parallel.h"

namespace ibverify::routing {
namespace {

// Polishing sweeps every flow several times. With more flows than this, one step
// of congestion is not worth that.
constexpr size_t kFewFlows = 2'000'000;
constexpr int kMostPolishes = 6;

// The first placement has no second thoughts, and only estimates the load of the
// pattern. This counts exactly, and moves the flows that meet the worst congestion.
void Polish(const Flows& flows, const LoadBounds& bounds, uint32_t goal, SlotRoutes& routes) {
  SweepOutcome best = MendFlows(flows, bounds, kNoLimit, routes);
  for (int round = 0; round < kMostPolishes && best.congestion > goal; ++round) {
    SlotRoutes trial = routes;
    const SweepOutcome outcome = MendFlows(flows, bounds, best.congestion - 1, trial);
    if (outcome >= best) return;
    best = outcome;
    routes = std::move(trial);
  }
}

void PlaceBroken(const Flows& flows, SlotRoutes& pattern) {
  const Tree& tree = flows.paths().tree();
  const Flows::Survey survey = flows.Take(pattern);
  if (survey.broken_count == 0) return;
  const LoadBounds bounds(tree);
  SlotRoutes placed = survey.used;
  const SweepOutcome estimate = PlaceBrokenFlows(flows, pattern, survey, bounds, placed);
  const size_t flow_count = flows.order().runs.size() * flows.order().slots.size();
  const uint32_t goal = bounds.congestion + (flow_count > kFewFlows);
  if (estimate.congestion > goal) Polish(flows, bounds, goal, placed);
  ForEachIndex(tree.size(), [&](NodeId at) { Overlay(placed[at], pattern[at]); });
}

}  // namespace

HostOrder BalancedOrder(const Tree& tree) {
  HostOrder order = DenseOrder(tree);
  const size_t cycle = UplinkPlan(tree, order).cycle();
  order.slots.resize((order.slots.size() + cycle - 1) / cycle * cycle, kNone);
  return order;
}

SlotRoutes RouteByShifts(const Flows& flows, unsigned rotation) {
  const UplinkPlan planned(flows.paths().tree(), flows.order());
  ShiftPattern pattern = LayShiftPattern(flows.paths(), flows.order(), planned, rotation);
  if (pattern.has_gaps) {
    PlaceBroken(flows, pattern.routes);
    SpreadDownwardGaps(flows.paths(), flows.order(), pattern.routes);
  }
  return std::move(pattern.routes);
}

}  // namespace ibverify::routing
