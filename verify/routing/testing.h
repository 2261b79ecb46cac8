// Judges files held in memory, for the tests of this area.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "verify/evidence/area.h"

namespace ibverify {

using Files = std::map<std::string, std::string>;  // Content by name.
using Results = std::map<std::string, Result>;     // By id.

Evidence RoutingEvidence(const Files& files, const Arguments& arguments = {});
Results JudgeRouting(const Evidence& evidence);
inline Results JudgeRouting(const Files& files) { return JudgeRouting(RoutingEvidence(files)); }

// The message that the files are refused with; empty if they are not.
std::string Refusal(const Files& files);

// NaN if there is no such metric.
double MetricOf(const Result& result, std::string_view name);

}  // namespace ibverify
