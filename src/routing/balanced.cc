#include "src/routing/balanced.h"

#include "src/routing/shift_pattern.h"
#include "src/routing/shift_sweep.h"

namespace ibverify::routing {
namespace {

// When a handful of flows set the worst congestion, other tie-breaks often avoid it.
constexpr uint64_t kHandful = 64;
constexpr unsigned kMaxAttempts = 16;
constexpr size_t kFlowsInAllAttempts = 4'000'000;

void PlaceBroken(const Flows& flows, SlotRoutes& routes) {
  const Flows::Survey survey = flows.Take(routes);
  if (survey.broken_count == 0) return;
  const LoadBounds bounds(flows.paths().tree());
  // An attempt sets every entry that a broken flow uses, so it can start from the last one's.
  SweepOutcome best = PlaceBrokenFlows(flows, survey, bounds, 0, routes);
  for (unsigned attempt = 1; attempt < kMaxAttempts; ++attempt) {
    if (best.congestion <= std::max(bounds.congestion, 2U) || best.worst_flows > kHandful) break;
    if ((attempt + 1) * survey.broken_count > kFlowsInAllAttempts) break;
    SlotRoutes other = routes;
    const SweepOutcome outcome = PlaceBrokenFlows(flows, survey, bounds, attempt, other);
    if (outcome >= best) continue;
    best = outcome;
    routes = std::move(other);
  }
}

}  // namespace

HostOrder BalancedOrder(const Tree& tree) {
  HostOrder order = DenseOrder(tree);
  const size_t cycle = Lanes(tree, order).cycle();
  order.slots.resize((order.slots.size() + cycle - 1) / cycle * cycle, kNone);
  return order;
}

SlotRoutes RouteByShifts(const Flows& flows, unsigned rotation) {
  const Lanes lanes(flows.paths().tree(), flows.order());
  ShiftPattern pattern = LayShiftPattern(flows.paths(), flows.order(), lanes, rotation);
  if (pattern.has_gaps) {
    PlaceBroken(flows, pattern.routes);
    SpreadDownwardGaps(flows.paths(), flows.order(), pattern.routes);
  }
  return std::move(pattern.routes);
}

}  // namespace ibverify::routing
