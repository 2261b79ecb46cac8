// What a sweep, or its snapshot, says about the rest of the evidence. It has no requirements.
#pragma once

#include "src/formats/snapshot/sweep_details.h"
#include "verify/evidence/area.h"

namespace ibverify {

// Must come after the areas that assemble the fabric and its groups.
Area SweepDetailsArea();

// Gives the ports their supported rates, marks the groups that are not wholly known, and
// explains what is missing.
void ApplySweepDetails(const SweepDetails& details, Evidence& evidence);

}  // namespace ibverify
