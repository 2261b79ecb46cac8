// Holds files in memory to the perf.* requirements.
#pragma once

#include "verify/evidence/testing.h"
#include "verify/perf/area.h"

namespace ibverify {

struct PerfResults {
  Result valid;
  Result bandwidth;
  Result latency;
};

inline PerfResults JudgePerf(const Files& files, const PerfOptions& options = {}) {
  auto results = ResultsOf(PerfArea(), EvidenceOf(PerfArea(options), files));
  return {results["perf.valid"], results["perf.bandwidth"], results["perf.latency"]};
}

}  // namespace ibverify
