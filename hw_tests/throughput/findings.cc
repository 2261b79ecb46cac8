#include "hw_tests/throughput/findings.h"

#include "hw_tests/rigs/keep_for_test/keep_for_test.h"
#include "verify/check.h"

namespace ibverify {

Result ResultOf(const Evidence& evidence, const std::string& id) {
  return Check(evidence, std::vector{id}).at(0);
}

std::string Findings(const Result& result) {
  std::string text = result.summary + result.reason;
  for (const Witness& witness : result.witnesses) text += "\n" + witness.text;
  return text;
}

void KeepRuns(std::span<const PerftestOutput> runs) {
  const auto keep = [](const std::string& name, const ProcessResult& end) {
    KeepForTest(name + ".txt", end.out);
    KeepForTest(name + ".stderr.txt", end.err);
    KeepForTest(name + ".exit", std::to_string(end.exit_code) + "\n");
  };
  for (const PerftestOutput& run : runs) {
    keep(run.name, run.client);
    keep(run.name + ".server", run.server);
  }
}

}  // namespace ibverify
