// Lays the contention-free routes of the undamaged tree over the real one.
#pragma once

#include "src/routing/balanced/flows.h"

namespace ibverify::routing {

struct ShiftPattern {
  // kNoRoute wherever the pattern's port is missing, slow, or on no shortest up/down path.
  SlotRoutes routes;
  bool has_gaps = false;  // If not, no flow is broken.
};

// Each LID offset moves all destinations on by one uplink. O(switches x slots).
ShiftPattern LayShiftPattern(const Flows& flows);

// Fills the downward gaps that are left, taking parallel cables in turn.
void SpreadDownwardGaps(const Flows& flows, SlotRoutes& routes);

}  // namespace ibverify::routing
