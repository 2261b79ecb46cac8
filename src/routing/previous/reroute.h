// Carries the routes to hosts over from an earlier state of a fabric.
#pragma once

#include <functional>

#include "src/routing/balanced/flows.h"
#include "src/routing/previous/previous.h"

namespace ibverify::routing {

// Keeps the earlier entries that are still on a shortest up/down path, and fills
// their gaps. Others change only to put new cables to use, to relieve slowed ones,
// or to come near the congestion of the routes that `afresh` makes, or if that is null,
// RouteByShifts(). A tree that is
// whole gets no more congestion than those have.
//
// `lids` has the LID of each slot. If the earlier routes are mostly the shift
// pattern, this costs about as much as RouteByShifts(); if not, it sweeps every
// flow up to three times.
SlotRoutes Reroute(const Flows& flows, const Previous& previous, std::span<const Lid> lids,
                   const std::function<SlotRoutes()>& afresh);

}  // namespace ibverify::routing
