// Places flows on the links that are least busy in the shifts where they occur.
//
// A flow occurs in one run of consecutive shifts, as long as its switch has
// slots. Sweeping the shifts in order therefore needs just one counter for each
// link: the flows that it carries in the present shift.
#pragma once

#include <cstdint>

#include "src/routing/balanced/link_loads.h"
#include "src/routing/balanced/survey.h"

namespace ibverify::routing {

inline constexpr uint32_t kNoLimit = UINT32_MAX;

struct SweepOutcome {
  uint32_t congestion = 0;   // The most flows on one link in one shift.
  uint64_t worst_flows = 0;  // How many flows were placed at that congestion.

  auto operator<=>(const SweepOutcome&) const = default;
};

// Finds paths for the survey's broken flows, and writes them into `routes`, which
// it was taken of. They follow the entries that are there; if the survey has `used`
// entries, only those. Any other entry to change is the first of a flow that would
// meet congestion above `limit` and can do better. Where there are many flows, an
// entry that has only one port to choose from may stay a gap.
//
// Only broken and displaced flows are swept, which sets the cost. The others are
// taken to fill their links in every shift, so the congestion is an estimate unless
// all are displaced. It is 0 if there was nothing to sweep.
SweepOutcome SweepFlows(const Flows& flows, Survey survey, uint32_t limit, SlotRoutes& routes,
                        const Bias& bias = {});

// Surveys `routes` with every flow counted as displaced, for a sweep that is exact.
Survey SurveyEveryFlow(const Flows& flows, const SlotRoutes& routes, bool wants_used = false);

}  // namespace ibverify::routing
