// Runs perftest between two hosts, and holds it to perf.* and to the gate.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>

#include "hw_tests/rigs/suite.h"
#include "hw_tests/throughput/perftest_pair.h"
#include "hw_tests/verbs/ingress_filters.h"
#include "verify/check.h"
#include "verify/perf/area.h"
#include "verify/perf/comparison.h"
#include "verify/perf/gate.h"

namespace ibverify {
namespace {

const bool kRegistered = [] {
  for (const Option& floor : PerfArea().options) RegisterOption(floor);
  return RegisterOption({.name = "--unchanged-rounds",
                         .value = "N",
                         .help = "How often to restart the rig and expect the gate to pass"});
}();

std::string Findings(const Result& result) {
  std::string text = result.summary + result.reason;
  for (const Witness& witness : result.witnesses) text += "\n" + witness.text;
  return text;
}

Result ResultOf(const Evidence& evidence, const std::string& id) {
  return Check(evidence, std::vector{id}).at(0);
}

class Perftest : public RigTest {
 protected:
  void SetUp() override {
    REQUIRE_CAPABILITY(verbs);
    if (rig().hosts().size() < 2) GTEST_SKIP() << "this rig has fewer than two hosts";
  }

  // A clock that counts instructions needs no long run to average over.
  static std::string Iterations() { return rig().capabilities().steady_clock ? "50" : "5000"; }

  static Evidence Measure(PerftestCommand command, int runs = 1, const Arguments& floors = {}) {
    command.arguments.insert(command.arguments.end(), {"--iters", Iterations()});
    std::vector<PerftestOutput> outputs;
    for (int run = 0; run < runs; ++run) {
      outputs.push_back(RunPerftest(rig(), rig().hosts()[0], rig().hosts()[1], command));
    }
    return PerftestEvidence(outputs, floors);
  }
};

class Programs : public Perftest, public testing::WithParamInterface<std::string> {};

TEST_P(Programs, FinishAndMeetAnyFloor) {
  const std::string id = GetParam().ends_with("_bw") ? "perf.bandwidth" : "perf.latency";
  const Evidence evidence = Measure({.program = GetParam()}, 1, ProgramArguments());
  const Result valid = ResultOf(evidence, "perf.valid");
  const Result figures = ResultOf(evidence, id);
  RecordProperty("requirements", figures.status == Status::kSkipped ? valid.id : valid.id + " " + id);
  ASSERT_EQ(valid.status, Status::kPass) << Findings(valid);
  EXPECT_NE(figures.status, Status::kFail) << Findings(figures);
  const Table& samples = *FindSamples(figures);
  ASSERT_EQ(samples.rows.size(), 1);
  EXPECT_EQ(samples.rows[0].values.size(), 1) << "client and server count once";
  RecordProperty(GetParam(), fmt::format("{} {}", samples.rows[0].values[0], samples.columns[1]));
}

INSTANTIATE_TEST_SUITE_P(Perftest, Programs,
                         testing::Values("ib_write_bw", "ib_read_bw", "ib_send_bw", "ib_read_lat"),
                         [](const auto& test) { return test.param; });

TEST_F(Perftest, ARunThatPerftestFailsIsNotValid) {
  const Result valid = ResultOf(Measure({.arguments = {"--report_gbits", "--limit_bw=99999"}}), "perf.valid");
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

  static Result Bandwidth(int runs, const PerftestCommand& command = {}) {
    const Evidence evidence = Measure(command, runs);
    const Result valid = ResultOf(evidence, "perf.valid");
    if (valid.status != Status::kPass) throw std::runtime_error(Findings(valid));
    return ResultOf(evidence, "perf.bandwidth");
  }

  static const Table& Baseline() {
    static const Table kSamples = *FindSamples(Bandwidth(2 * kRuns));
    return kSamples;
  }

  // As a share of the baseline.
  static double Loss(const Result& result) {
    const Comparison means = Compare(Baseline().rows.at(0).values,
                                     FindSamples(result)->rows.at(0).values, Better::kHigher, 1);
    fmt::print("{:.4f} Gb/s against {:.4f}, noise {:.2f}%\n", means.after, means.before, 100 * means.noise);
    return 1 - means.after / means.before;
  }

  static Result Gated(Result result) {
    ApplyThroughputGate(result, Baseline());
    return result;
  }
};

TEST_F(SteadyClock, BothUnitsGiveOneBandwidth) {
  // Megabytes of 10^6 bytes would put them 4.9% apart.
  EXPECT_NEAR(Loss(Bandwidth(1, {.arguments = {"--report_gbits"}})), 0, 0.02);
}

TEST_F(SteadyClock, TheGateCatchesATwoPercentSlowDown) {
  REQUIRE_CAPABILITY(drop_packets);
  Baseline();
  // The kernel tries each rule on each packet. A trial tells how many cost 2%.
  const auto slowed = [](double rules, int runs) {
    verbs::IngressFilters filters(rig(), rig().hosts()[1]);
    filters.AddIdleRules(std::lround(rules));
    return Bandwidth(runs);
  };
  const double few = 50, many = 400;
  const double with_few = Loss(slowed(few, 1));
  const double per_rule = (Loss(slowed(many, 1)) - with_few) / (many - few);
  ASSERT_GT(per_rule, 0);
  const Result result = Gated(slowed(std::max(1.0, few + (0.02 - with_few) / per_rule), kRuns));
  EXPECT_NEAR(Loss(result), 0.02, 0.004);
  ASSERT_EQ(result.status, Status::kFail);
  EXPECT_TRUE(result.witnesses.at(0).key.starts_with("regressed")) << Findings(result);
}

TEST_F(SteadyClock, TheGatePassesUnchangedRunsAfterARestart) {
  RecordProperty("requirements", "perf.bandwidth");
  Baseline();
  for (uint64_t left = ProgramArguments().Whole("--unchanged-rounds").value_or(1); left > 0; --left) {
    ReleaseRig();
    const Result result = Gated(Bandwidth(kRuns));
    EXPECT_EQ(result.status, Status::kPass) << Findings(result);
    EXPECT_NEAR(Loss(result), 0, kToleratedLoss);
  }
}

}  // namespace
}  // namespace ibverify
