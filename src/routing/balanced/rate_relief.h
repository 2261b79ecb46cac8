// The last resort against overload by rate. A switch sends all routes to a host down one cable, so
// under a few spines with parallel cables, routes that are sound must make room.
#pragma once

#include "src/routing/balanced/flows.h"

namespace ibverify::routing {

inline constexpr double kOverloadWorthRelief = 1.15;

// If the Overload() is above that, moves the routes of overloaded links, one entry's at a time,
// to the emptiest paths, whatever that does to shifts. Every flow must arrive. Does nothing to
// a large tree. O(links) for each route moved.
void RelieveByRate(const Flows& flows, SlotRoutes& routes);

}  // namespace ibverify::routing
