// The evidence that the perf.* requirements judge, and the requirements.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "src/formats/perftest/run.h"
#include "verify/evidence/evidence.h"
#include "verify/evidence/result.h"

namespace ibverify {

// The least bandwidth, or the most latency, that the user accepts.
struct Limits {
  // A bandwidth sweep must reach it and stay there; a latency sweep must meet
  // it at its smallest size.
  std::optional<double> overall;
  std::map<uint64_t, double> by_size;

  bool empty() const { return !overall && by_size.empty(); }
};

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

inline constexpr char kNoPerftestOutput[] = "no perftest output was given";

}  // namespace ibverify
