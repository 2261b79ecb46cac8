// The default engine: keeps the routes of the undamaged tree wherever they
// survive, and places the rest so that shifts meet the least congestion.
#pragma once

#include "src/routing/balanced/flows.h"
#include "src/routing/balanced/uplink_plan.h"

namespace ibverify::routing {

// The dense order, with idle slots at its end if the lanes need them to come out even.
HostOrder BalancedOrder(const Tree& tree);

// Entries that no host uses may be left as gaps.
SlotRoutes RouteByShifts(const Flows& flows, unsigned rotation);

}  // namespace ibverify::routing
