// What losing cables or switches would do to a fabric: the resilience.* requirements.
#pragma once

#include <vector>

#include "src/fabric/fabric.h"
#include "verify/evidence/result.h"
#include "verify/resilience/loss.h"

namespace ibverify {

// Judges the loss of all of these at once. O(switches x LIDs) with tables.
std::vector<Result> JudgeLoss(const Fabric& fabric, const Loss& loss);

// The name of the table of resilience.connected that has a row for each single loss, worst first.
inline constexpr std::string_view kLossesTable = "single losses";

// Judges the loss of each switch, and of each working cable between switches, in turn. The fabric
// has a switch. Routes are
// followed once for all losses, and a loss costs more than O(ports of a switch) only where it may
// do harm.
std::vector<Result> JudgeSingleLosses(const Fabric& fabric);

}  // namespace ibverify
