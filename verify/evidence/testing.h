// Judges files held in memory, with only the areas under test linked.
#pragma once

#include <cmath>
#include <map>
#include <string>

#include "verify/evidence/area.h"

namespace ibverify {

using Files = std::map<std::string, std::string>;  // Content by name.

// Throws InputError as `ibverify check` would.
Evidence EvidenceOf(std::span<const Area> areas, const Files& files);
inline Evidence EvidenceOf(const Area& area, const Files& files) {
  return EvidenceOf({&area, 1}, files);
}

// By id.
std::map<std::string, Result> ResultsOf(std::span<const Area> areas, const Evidence& evidence);
inline std::map<std::string, Result> ResultsOf(const Area& area, const Evidence& evidence) {
  return ResultsOf({&area, 1}, evidence);
}

double MetricOf(const Result& result, std::string_view name, double absent = NAN);

}  // namespace ibverify
