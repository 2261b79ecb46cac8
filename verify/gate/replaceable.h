// Which files an output may replace: never evidence that another tool wrote.
#pragma once

#include "src/formats/output/outputs.h"

namespace ibverify {

// A report may replace our own reports, and text that is no evidence and no baseline.
Replacing AsReport();
// A baseline may replace only a baseline, even the one that the run is held to.
Replacing AsBaseline();
// A topology may replace one that we wrote, and text that is no evidence and no baseline.
Replacing AsTopology();

// Whether the file is the JSON or JUnit output of a command other than `report`.
bool HoldsResultsOfARun(const std::string& path);

}  // namespace ibverify
