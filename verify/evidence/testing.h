// Judges files held in memory, with only one area linked.
#pragma once

#include <cmath>
#include <map>
#include <string>

#include "verify/evidence/area.h"

namespace ibverify {

using Files = std::map<std::string, std::string>;  // Content by name.

// Throws InputError as `ibverify check` would.
Evidence EvidenceOf(const Area& area, const Files& files, const Arguments& arguments = {});
// By id.
std::map<std::string, Result> ResultsOf(const Area& area, const Evidence& evidence);

double MetricOf(const Result& result, std::string_view name, double absent = NAN);

}  // namespace ibverify
