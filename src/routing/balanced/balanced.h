// The default engine: keeps the routes of the undamaged tree wherever they
// survive, and places the rest so that shifts meet the least congestion.
#pragma once

#include "src/routing/balanced/survey.h"

namespace ibverify::routing {

// Adds idle slots at the end of an order, or takes them away, so that the uplinks
// come out even and shifts that wrap around are not congested.
HostOrder EvenedOrder(const Tree& tree, HostOrder order);

// The dense order, evened.
HostOrder BalancedOrder(const Tree& tree);

// The congestion at which the engine stops trying to do better.
uint32_t CongestionGoal(const Flows& flows);

// Places the broken flows of a survey of `routes` that has `used` entries, and
// returns the congestion. Other flows move only if that is over the goal.
uint32_t PlaceBrokenFlows(const Flows& flows, Survey survey, SlotRoutes& routes);

// Entries that no host uses may be left as gaps. O(switches x slots), and
// O(ports) more for each flow whose usual path is broken.
SlotRoutes RouteByShifts(const Flows& flows);

}  // namespace ibverify::routing
