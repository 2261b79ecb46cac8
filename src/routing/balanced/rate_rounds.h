// Evens out the load by rate on small trees, where one flow is much of a slow link's share.
#pragma once

#include "src/routing/balanced/shift_sweep.h"

namespace ibverify::routing {

inline constexpr double kHarmlessOverload = 1.1;

// By link: the routes that would make it as busy, for its rate, as the busiest must be.
// It is 0 for a link without a share or a known rate.
std::vector<double> Allowances(const Flows& flows);

// The routes for each Gb/s on the busiest link, over the most that a fair share gives
// any link. It is never below kHarmlessOverload, and is just that where no link is slow.
double Overload(const Flows& flows, const SlotRoutes& routes);

// SweepFlows(), but while that leaves a harmful overload, it tries again with the
// overloaded links made dearer, and keeps the best try. A large tree gets one try.
SweepOutcome SweepByRate(const Flows& flows, Survey survey, uint32_t limit, SlotRoutes& routes);

}  // namespace ibverify::routing
