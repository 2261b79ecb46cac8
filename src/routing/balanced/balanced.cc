#include "src/routing/balanced/balanced.h"

#include "src/routing/balanced/rate_relief.h"
#include "src/routing/balanced/rate_rounds.h"
#include "src/routing/balanced/shift_pattern.h"
#include "src/routing/balanced/shift_sweep.h"
#include "src/routing/balanced/uplink_plan.h"

namespace ibverify::routing {
namespace {

// The first placement never moves a flow again, and only estimates the load of the
// pattern. This counts exactly, and moves the flows that meet the worst congestion.
uint32_t Polish(const Flows& flows, SlotRoutes& routes) {
  constexpr int kMostRounds = 6;
  // Each costs a long search, and the congestion falls only if all of them find a better path.
  constexpr uint64_t kMostFlowsToMove = 1000;
  SweepOutcome best = SweepFlows(flows, SurveyEveryFlow(flows, routes), kNoLimit, routes);
  if (best.worst_flows > kMostFlowsToMove) return best.congestion;
  for (int round = 0; round < kMostRounds && best.congestion > CongestionGoal(flows); ++round) {
    SlotRoutes trial = routes;
    const SweepOutcome outcome = SweepFlows(
        flows, SurveyEveryFlow(flows, trial, /*wants_used=*/true), best.congestion - 1, trial);
    if (outcome >= best || Overload(flows, trial) > Overload(flows, routes)) break;
    best = outcome;
    routes = std::move(trial);
  }
  return best.congestion;
}

}  // namespace

HostOrder EvenedOrder(const Tree& tree, HostOrder order) {
  const size_t cycle = UplinkPlan(tree, order).cycle();
  if (order.slots.size() % cycle == 0) return order;
  order.slots.resize((order.runs.back().end() + cycle - 1) / cycle * cycle, kNone);
  return order;
}

HostOrder BalancedOrder(const Tree& tree) { return EvenedOrder(tree, DenseOrder(tree)); }

uint32_t CongestionGoal(const Flows& flows) { return flows.bounds().congestion() + flows.many(); }

uint32_t PlaceBrokenFlows(const Flows& flows, Survey survey, SlotRoutes& routes) {
  const uint32_t estimate = SweepByRate(flows, std::move(survey), kNoLimit, routes).congestion;
  return estimate > CongestionGoal(flows) ? Polish(flows, routes) : estimate;
}

SlotRoutes RouteByShifts(const Flows& flows) {
  ShiftPattern pattern = LayShiftPattern(flows);
  if (pattern.has_gaps) {
    PlaceBrokenFlows(flows, TakeSurvey(flows, pattern.routes, {.wants_used = true}),
                     pattern.routes);
    RelieveByRate(flows, pattern.routes);
    SpreadDownwardGaps(flows, pattern.routes);
  }
  return std::move(pattern.routes);
}

}  // namespace ibverify::routing
