#include "src/routing/balanced.h"

#include "src/routing/parallel.h"
#include "src/routing/shift_pattern.h"
#include "src/routing/shift_sweep.h"

namespace ibverify::routing {
namespace {

// When a handful of flows set the worst congestion, other tie-breaks often avoid it.
constexpr uint64_t kHandful = 8;
constexpr unsigned kMaxAttempts = 16;
constexpr size_t kFlowsInAllAttempts = 2'000'000;

void PlaceBroken(const Flows& flows, SlotRoutes& pattern) {
  const Tree& tree = flows.paths().tree();
  const Flows::Survey survey = flows.Take(pattern);
  if (survey.broken_count == 0) return;
  const LoadBounds bounds(tree);
  SlotRoutes placed = survey.used;
  SweepOutcome best = PlaceBrokenFlows(flows, pattern, survey, bounds, 0, placed);
  for (unsigned attempt = 1; attempt < kMaxAttempts; ++attempt) {
    if (best.congestion <= std::max(bounds.congestion, 2U) || best.worst_flows > kHandful) break;
    if ((attempt + 1) * survey.broken_count > kFlowsInAllAttempts) break;
    SlotRoutes other = survey.used;
    const SweepOutcome outcome = PlaceBrokenFlows(flows, pattern, survey, bounds, attempt, other);
    if (outcome >= best) continue;
    best = outcome;
    placed = std::move(other);
  }
  ForEachIndex(tree.size(), [&](NodeId at) { Overlay(placed[at], pattern[at]); });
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
