// Puts the routes that go wrong into words.
#pragma once

#include <string_view>
#include <vector>

#include "verify/evidence/result.h"
#include "verify/routing/survey/route_survey.h"

namespace ibverify {

// A witness for each cause, and all their routes as violations. Switches that
// lack entries for the very same LIDs are one cause. `unit` is "pair" or "route".
Result JudgeFaults(const RouteSurvey& survey, const std::vector<FaultCount>& counts,
                   std::string_view unit, Status otherwise);

// The arguments of `ibverify trace` for one route.
std::vector<std::string> TraceArguments(const Topology& topology, PortId source, Lid lid);

}  // namespace ibverify
