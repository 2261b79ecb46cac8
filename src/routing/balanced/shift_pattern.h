// Lays the contention-free routes of the undamaged tree over the real one.
#pragma once

#include "src/routing/balanced/uplink_plan.h"
#include "src/routing/tree/up_down_paths.h"

namespace ibverify::routing {

struct ShiftPattern {
  // kNoRoute wherever the pattern's port is missing or on no shortest up/down path.
  SlotRoutes routes;
  bool has_gaps = false;
};

// O(switches x slots).
ShiftPattern LayShiftPattern(const UpDownPaths& paths, const HostOrder& order,
                             const UplinkPlan& planned, unsigned rotation);

// Fills the downward gaps that are left, taking parallel cables in turn.
void SpreadDownwardGaps(const UpDownPaths& paths, const HostOrder& order, SlotRoutes& routes);

}  // namespace ibverify::routing
