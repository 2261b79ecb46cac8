// The throughput gate: holds repeated perftest runs against those of a baseline.
// samples.h describes the table that both are kept in.
#pragma once

#include "verify/evidence/result.h"
#include "verify/perf/samples.h"

namespace ibverify {

// Sets the status, witnesses and summary of perf.bandwidth or perf.latency,
// keeping the findings of any floor. It passes only if every row of the baseline
// was measured again and is unchanged. A row that regressed, is too noisy to
// tell or was not measured is a witness of a failure, as is having nothing to
// compare. With no samples on either side it changes nothing.
//
// Adds the metrics `compared`, `regressed`, `too_noisy` and, if a row is too
// noisy, `runs_needed`. Throws InputError on a sample that is not positive.
void ApplyThroughputGate(Result& result, const Table& baseline_samples);

}  // namespace ibverify
