// The evidence that the perf.* requirements judge, and the requirements.
#pragma once

#include <vector>

#include "src/formats/perftest/run.h"
#include "verify/perf/area.h"

namespace ibverify {

struct Measurements {
  std::vector<PerftestRun> runs;
  Limits min_gbps;
  Limits max_usec;
};

Result CheckPerfValid(const Subject& subject);
Result CheckBandwidth(const Subject& subject);
Result CheckLatency(const Subject& subject);

// For the witnesses of a run that failed, or of a row whose figures are not real.
Witness FailedRunWitness(const PerftestRun& run);
Witness UnrealRowWitness(const PerftestRun& run, const PerftestRow& row);
// A file's name and set-up are all that a run keeps from one night to the next.
std::string RunKey(const PerftestRun& run);

}  // namespace ibverify
