// What the throughput suites do with perftest's runs.
#pragma once

#include "hw_tests/throughput/perftest_pair.h"
#include "verify/evidence/result.h"

namespace ibverify {

Result ResultOf(const Evidence& evidence, const std::string& id);
// The summary or reason, and each witness on a line.
std::string Findings(const Result& result);
// Writes both ends' output under --keep, as files that `ibverify check` reads.
void KeepRuns(std::span<const PerftestOutput> runs);

}  // namespace ibverify
