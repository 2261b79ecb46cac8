// Holds files in memory to the perf.* requirements, with no other area linked.
#pragma once

#include <map>
#include <string>

#include "verify/evidence/options.h"
#include "verify/evidence/result.h"

namespace ibverify {

using Files = std::map<std::string, std::string>;  // By name.

struct PerfResults {
  Result valid;
  Result bandwidth;
  Result latency;
};

// Throws InputError as `ibverify check` would.
PerfResults JudgePerf(const Files& files, const Arguments& arguments = {});

// NaN if the result has no such metric.
double MetricOf(const Result& result, std::string_view name);

}  // namespace ibverify
