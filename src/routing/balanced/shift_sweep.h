// Places flows on the links that are least busy in the shifts where they occur.
//
// A flow occurs in one run of consecutive shifts, as long as its switch has
// slots. Sweeping the shifts in order therefore needs just one counter for each
// link: the flows that it carries in the present shift.
#pragma once

#include <cstdint>

#include "src/routing/balanced/flows.h"

namespace ibverify::routing {

struct SweepOutcome {
  uint32_t congestion = 0;   // The most flows on one link in one shift.
  uint64_t worst_flows = 0;  // How many flows were placed at that congestion.

  auto operator<=>(const SweepOutcome&) const = default;
};

// Places the broken flows of a pattern in the gaps of `routes`, which starts as
// the survey's `used`. The other flows are taken to fill their links in every
// shift.
SweepOutcome PlaceBrokenFlows(const Flows& flows, const SlotRoutes& pattern,
                              const Flows::Survey& survey, const LoadBounds& bounds,
                              SlotRoutes& routes);

inline constexpr uint32_t kNoLimit = UINT32_MAX;

// Sweeps all flows of any routes, and fills the gaps that they meet. The only
// other entries to change are the first of flows that would meet congestion
// above `limit` and can do better.
SweepOutcome MendFlows(const Flows& flows, const LoadBounds& bounds, uint32_t limit,
                       SlotRoutes& routes);

}  // namespace ibverify::routing
