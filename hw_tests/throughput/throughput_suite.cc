// Runs perftest between two hosts, and holds it to perf.* and to the gate.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>

#include "hw_tests/publish/publish.h"
#include "hw_tests/rigs/suite.h"
#include "hw_tests/throughput/findings.h"
#include "hw_tests/throughput/perftest_pair.h"
#include "hw_tests/verbs/ingress_filters.h"
#include "verify/check.h"
#include "verify/cli/options/area_options.h"
#include "verify/perf/comparison.h"
#include "verify/perf/gate.h"

namespace ibverify {
namespace {

const bool kRegistered = [] {
  for (const Option& floor : PerfOptionList()) RegisterOption(floor);
  return RegisterOption(
      {.name = "--unchanged-runs",
       .value = "N",
       .help = "How many unchanged runs the gate must pass; the rig restarts every four"});
}();

class Perftest : public RigTest {
 protected:
  void SetUp() override {
    REQUIRE_CAPABILITY(verbs);
    if (rig().hosts().size() < 2) GTEST_SKIP() << "this rig has fewer than two hosts";
  }

  // An emulated host takes long over perftest's default of 1,000 or more messages.
  static std::vector<std::string> Length() {
    return {"--iters", rig().capabilities().steady_clock ? "20" : "5000"};
  }

  static Evidence Measure(const PerftestCommand& command, int runs = 1,
                          const Arguments& floors = {}) {
    std::vector<PerftestOutput> outputs;
    for (int run = 0; run < runs; ++run) {
      outputs.push_back(RunPerftest(rig(), rig().hosts()[0], rig().hosts()[1], command));
    }
    KeepRuns(outputs);
    return PerftestEvidence(outputs, floors);
  }
};

class Programs : public Perftest, public testing::WithParamInterface<std::string> {};

TEST_P(Programs, FinishAndMeetAnyFloor) {
  const std::string id = GetParam().ends_with("_bw") ? "perf.bandwidth" : "perf.latency";
  const Evidence evidence = Measure({GetParam(), Length()}, 1, ProgramArguments());
  const Result valid = ResultOf(evidence, "perf.valid");
  const Result figures = ResultOf(evidence, id);
  Publish(valid);
  Publish(figures);
  ASSERT_EQ(valid.status, Status::kPass) << Findings(valid);
  EXPECT_NE(figures.status, Status::kFail) << Findings(figures);
  EXPECT_FALSE(figures.status == Status::kWarn && ProgramArguments().Has("--strict"))
      << Findings(figures);
  const Table& samples = *FindSamples(figures);
  ASSERT_EQ(samples.rows.size(), 1);
  EXPECT_EQ(samples.rows[0].values.size(), 1) << "client and server count once";
  RecordProperty(GetParam(), fmt::format("{} {}", samples.rows[0].values[0], samples.columns[1]));
}

INSTANTIATE_TEST_SUITE_P(Perftest, Programs,
                         testing::Values("ib_write_bw", "ib_read_bw", "ib_send_bw", "ib_read_lat"),
                         [](const auto& test) { return test.param; });

TEST_F(Perftest, ARunThatPerftestFailsIsNotValid) {
  const Result valid = ResultOf(
      Measure({.arguments = {"--iters=5", "--report_gbits", "--limit_bw=99999"}}), "perf.valid");
  EXPECT_EQ(valid.status, Status::kFail);
  EXPECT_NE(Findings(valid).find("below bw limit"), std::string::npos) << Findings(valid);
}

class SteadyClock : public Perftest {
 protected:
  static constexpr int kRuns = 3;

  void SetUp() override {
    REQUIRE_CAPABILITY(steady_clock);
    Perftest::SetUp();
  }

  // Runs of one packet at a time repeat far more closely than those of long messages.
  static Result Bandwidth(int runs, const std::vector<std::string>& more = {}) {
    PerftestCommand command{.arguments = {"--size=4096", "--iters=3000", "--tx-depth=1"}};
    command.arguments.insert(command.arguments.end(), more.begin(), more.end());
    const Evidence evidence = Measure(command, runs);
    const Result valid = ResultOf(evidence, "perf.valid");
    if (valid.status != Status::kPass) throw std::runtime_error(Findings(valid));
    return ResultOf(evidence, "perf.bandwidth");
  }

  // The kernel tries each rule on each packet.
  static Result SlowedBy(double rules, int runs) {
    verbs::IngressFilters filters(rig(), rig().hosts()[1]);
    filters.AddIdleRules(std::max(1L, std::lround(rules)));
    return Bandwidth(runs);
  }

  // As a share of the baseline's bandwidth.
  static double Loss(const Result& result) {
    const Comparison means = Compare(Baseline().rows.at(0).values,
                                     FindSamples(result)->rows.at(0).values, Better::kHigher, 1);
    const double loss = 1 - means.after / means.before;
    fmt::print("{:+.2f}% on {:.5f} Gb/s, noise {:.2f}%\n", -100 * loss, means.before,
               100 * means.noise);
    return loss;
  }

  static const Table& Baseline() {
    static const Table kSamples = *FindSamples(Bandwidth(kRuns));
    return kSamples;
  }
};

TEST_F(SteadyClock, BothUnitsGiveOneBandwidth) {
  // Megabytes of 10^6 bytes would put them 4.9% apart.
  EXPECT_NEAR(Loss(Bandwidth(1, {"--report_gbits"})), 0, 0.01);
}

TEST_F(SteadyClock, TheGateCatchesATwoPercentSlowDown) {
  REQUIRE_CAPABILITY(drop_packets);
  Baseline();
  // Time grows in step with the rules, so two trials tell how many cost what we want.
  constexpr double kMany = 30;
  const auto time = [](double loss) { return 1 / (1 - loss); };
  constexpr double kWanted = 0.02;
  const double with_one = time(Loss(SlowedBy(1, 1)));
  const double per_rule = (time(Loss(SlowedBy(kMany, 1))) - with_one) / (kMany - 1);
  ASSERT_GT(per_rule, 0);

  Result result = SlowedBy(1 + (time(kWanted) - with_one) / per_rule, kRuns);
  EXPECT_NEAR(Loss(result), kWanted, 0.004);
  ApplyThroughputGate(result, Baseline());
  ASSERT_EQ(result.status, Status::kFail);
  EXPECT_TRUE(result.witnesses.at(0).key.starts_with("regressed")) << Findings(result);
}

TEST_F(SteadyClock, TheGatePassesUnchangedRunsAfterARestart) {
  Baseline();
  const uint64_t runs = ProgramArguments().Whole("--unchanged-runs").value_or(2);
  for (uint64_t run = 0; run < runs; ++run) {
    if (run % 4 == 0) ReleaseRig();
    Result result = Bandwidth(1);
    ApplyThroughputGate(result, Baseline());
    Publish(result);
    EXPECT_EQ(result.status, Status::kPass) << Findings(result);
    EXPECT_NEAR(Loss(result), 0, kToleratedLoss);
  }
}

}  // namespace
}  // namespace ibverify
