// Compares two kernels' throughput through the gate.
#include <fmt/core.h>

#include <filesystem>

#include "hw_tests/publish/publish.h"
#include "hw_tests/rigs/keep.h"
#include "hw_tests/rigs/keep_for_test/keep_for_test.h"
#include "hw_tests/rigs/kernel_log/watch.h"
#include "hw_tests/rigs/suite.h"
#include "hw_tests/throughput/findings.h"
#include "hw_tests/throughput/perftest_pair.h"
#include "verify/check.h"
#include "verify/perf/gate.h"

namespace ibverify {
namespace {

const bool kRegistered =
    RegisterOption(
        {.name = "--against-kernel",
         .value = "DIR",
         .help = "Fail if slower than this kernel (vm), or this earlier --keep folder (lab)"}) &&
    RegisterOption({.name = "--kernel-runs",
                    .value = "N",
                    .help = "Runs of each program on each kernel (default 3 on vm, else 10)"});

std::vector<PerftestOutput> MeasureOn(Rig& rig) {
  // With a steady clock, runs of one packet at a time repeat most closely.
  const bool steady = rig.capabilities().steady_clock;
  const std::vector<std::string> arguments =
      steady ? std::vector<std::string>{"--size=4096", "--iters=3000", "--tx-depth=1"}
             : std::vector<std::string>{"--size=65536", "--duration=4"};
  const uint64_t runs = ProgramArguments().Whole("--kernel-runs", 1000).value_or(steady ? 3 : 10);
  std::vector<PerftestOutput> outputs;
  for (uint64_t run = 0; run < runs; ++run) {
    for (const char* program : {"ib_write_bw", "ib_read_bw", "ib_send_bw"}) {
      outputs.push_back(RunPerftest(rig, rig.hosts()[0], rig.hosts()[1], {program, arguments}));
      // A second run with the same --keep replaces these files, and does not add to them.
      outputs.back().name = fmt::format("{} {}", program, run + 1);
    }
  }
  return outputs;
}

// A folder is either a kernel to boot, or what an earlier run kept.
Evidence EvidenceOfOtherKernel(const std::filesystem::path& folder) {
  if (!std::filesystem::exists(folder / "vmlinuz")) {
    return ReadEvidence(std::vector<std::string>{TestFolderIn(folder)});
  }
  Arguments other;
  other.Add("--kernel", folder);
  const std::vector<PerftestOutput> outputs = MeasureOn(*ChosenRigKind().make(other));
  KernelLogWatch::DiscardEnded();  // That kernel is not the one being judged.
  return PerftestEvidence(outputs);
}

class Kernels : public RigTest {};

TEST_F(Kernels, ThroughputIsNoWorse) {
  const std::optional<std::string> against = ProgramArguments().Text("--against-kernel");
  const bool can_measure = rig().capabilities().verbs && rig().hosts().size() >= 2;
  ASSERT_TRUE(can_measure || !against) << "--against-kernel needs two hosts that allow verbs";
  // A lab cannot boot both kernels in one run, so it measures for a later one.
  const bool for_later = can_measure && KeepFolder() && !rig().capabilities().steady_clock;
  if (!against && !for_later) GTEST_SKIP() << "--against-kernel names no kernel to compare with";

  std::optional<Result> before;
  if (against) {
    const Evidence other = EvidenceOfOtherKernel(*against);
    const Result valid = ResultOf(other, "perf.valid");
    ASSERT_EQ(valid.status, Status::kPass) << *against << ": " << Findings(valid);
    before = ResultOf(other, "perf.bandwidth");
    ASSERT_NE(FindSamples(*before), nullptr) << *against << " gave no bandwidth";
  }

  const std::vector<PerftestOutput> outputs = MeasureOn(rig());
  KeepRuns(outputs);
  const Evidence evidence = PerftestEvidence(outputs);
  const Result valid = ResultOf(evidence, "perf.valid");
  Publish(valid);
  ASSERT_EQ(valid.status, Status::kPass) << Findings(valid);
  if (!before) return;
  Result result = ResultOf(evidence, "perf.bandwidth");
  ApplyThroughputGate(result, *FindSamples(*before));
  Publish(result);
  fmt::print("{}\n", result.summary);
  EXPECT_EQ(result.status, Status::kPass) << Findings(result);
}

}  // namespace
}  // namespace ibverify
