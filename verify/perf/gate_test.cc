#include "verify/perf/gate.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "property_tests/perf/judge.h"
#include "src/fabric/input_error.h"

namespace ibverify {
namespace {

using testing::HasSubstr;

Table Samples(std::vector<double> values, std::string_view unit = kBandwidthUnit, const std::string& setup = "a") {
  return {std::string(kSamplesTable), {"set-up", std::string(unit)}, {{SampleLabel{setup, 2}.Text(), std::move(values)}}};
}

Result Gate(const Table& before, const Table& after, Result result = Skipped("no floor")) {
  result.tables = {after};
  ApplyThroughputGate(result, before);
  return result;
}

const Table kSteady = Samples({100.101, 99.9, 100, 100.2, 99.8});

TEST(Gate, PassesWhatIsUnchangedOrBetter) {
  EXPECT_EQ(Gate(kSteady, Samples({99.9, 100.1, 99.7})).status, Status::kPass);
  EXPECT_EQ(Gate(kSteady, Samples({130, 130.1})).status, Status::kPass);
  EXPECT_EQ(Gate(kSteady, Samples({100})).status, Status::kPass);
}

TEST(Gate, FailsASmallLossOnASteadyRig) {
  const Result result = Gate(kSteady, Samples({98.1, 97.9, 98}));
  EXPECT_EQ(result.status, Status::kFail);
  EXPECT_THAT(result.witnesses.at(0).text, HasSubstr("regressed: 98 Gb/s over 3 runs against 100 over 5 (-2.0%"));
}

TEST(Gate, KnowsThatLessLatencyIsBetter) {
  const Table quick = Samples({1.00, 1.01, 1.00}, kLatencyUnit);
  const Table slow = Samples({1.20, 1.21, 1.20}, kLatencyUnit);
  EXPECT_EQ(MetricOf(Gate(quick, slow), "regressed"), 1);
  EXPECT_EQ(Gate(slow, quick).status, Status::kPass);
}

TEST(Gate, OnePrintedDigitIsNoRegression) {
  EXPECT_EQ(Gate(Samples(std::vector(9, 0.70), kLatencyUnit), Samples(std::vector(9, 0.71), kLatencyUnit)).status, Status::kPass);
}

TEST(Gate, TooNoisyFailsAndSaysHowManyRunsItNeeds) {
  for (const Table& samples : {Samples({100}), Samples({92, 100, 108})}) {
    const Result result = Gate(samples, samples);
    EXPECT_EQ(result.status, Status::kFail);
    EXPECT_THAT(result.summary, HasSubstr("too noisy to tell"));
    EXPECT_GT(MetricOf(result, "runs_needed"), samples.rows[0].values.size());
  }
}

TEST(Gate, ALongSteadyBaselineDoesNotHideNoisyRuns) {
  EXPECT_EQ(MetricOf(Gate(Samples(std::vector(200, 100.001)), Samples({85, 100, 115})), "too_noisy"), 1);
}

TEST(Gate, NothingComparableFails) {
  const Table unlike = Samples({100, 100, 100}, kBandwidthUnit, "b");
  for (const Result& result : {Gate(kSteady, unlike), Gate(kSteady, {}), Gate({}, kSteady)}) {
    EXPECT_EQ(result.status, Status::kFail);
    EXPECT_THAT(result.summary, HasSubstr("nothing comparable"));
  }
}

TEST(Gate, ARowMayBeNewButNotMissing) {
  Table more = kSteady;
  more.rows.push_back({SampleLabel{"b", 2}.Text(), {1}});
  EXPECT_EQ(Gate(kSteady, more).status, Status::kPass);
  EXPECT_EQ(Gate(more, kSteady).witnesses.at(0).key, "not measured b @ 2 B");
}

TEST(Gate, KeepsAFloorsFinding) {
  EXPECT_EQ(Gate(kSteady, kSteady, Judged({{.text = "below the floor"}})).status, Status::kFail);
}

TEST(Gate, DrawsTheBaselineBesideTheRuns) {
  const Table curve = Gate(Samples({2, 8}), Samples({3})).tables.at(1);
  EXPECT_EQ(curve.name, "curve: a");
  EXPECT_THAT(curve.rows.at(0).values, testing::ElementsAre(3, 4));
}

TEST(Gate, RefusesABaselineThatNoRunCouldHaveMade) {
  EXPECT_THROW(Gate(Samples({1, 0}), kSteady), InputError);
}

// Sweeps of perftest's 23 sizes with normal noise, as a user would gate them:
// three runs first, then as many as the gate asks for.
class Simulation : public testing::TestWithParam<int> {
 protected:
  static constexpr int kTrials = 2000;

  // The loss is at one size alone, which is the hardest to find.
  Table Sweep(size_t runs, double loss = 0) {
    Table table = Samples({});
    table.rows.clear();
    for (int shift = 1; shift <= 23; ++shift) {
      std::normal_distribution<double> noise(1, GetParam() / 100.0);
      Table::Row& row = table.rows.emplace_back(Table::Row{SampleLabel{"a", 1U << shift}.Text()});
      while (row.values.size() < runs) row.values.push_back(shift * noise(random_) * (shift == 12 ? 1 - loss : 1));
    }
    return table;
  }

  Result Trial(size_t runs, double loss = 0) {
    const Table before = Sweep(runs);
    return Gate(before, Sweep(runs, loss));
  }

  size_t RunsAskedFor() {
    const Result first = Trial(3);
    return MetricOf(first, "too_noisy") > 0 ? static_cast<size_t>(MetricOf(first, "runs_needed")) : 3;
  }

  static double Percent(std::string_view what, const std::function<bool()>& happens) {
    int count = 0;
    for (int trial = 0; trial < kTrials; ++trial) count += happens() ? 1 : 0;
    const double percent = 100.0 * count / kTrials;
    fmt::print("{}% noise, {}: {:.2f}%\n", GetParam(), what, percent);
    return percent;
  }

 private:
  std::mt19937_64 random_{1};
};

TEST_P(Simulation, FalseAlarmsAreRare) {
  for (const size_t runs : {3, 10}) {
    EXPECT_LE(Percent(fmt::format("false alarms at {} runs", runs), [&] { return MetricOf(Trial(runs), "regressed") > 0; }), 1);
  }
}

TEST_P(Simulation, UnchangedSweepsPassAtTheRunsAskedFor) {
  EXPECT_LE(Percent("alarms or doubts at the runs asked for", [&] { return Trial(RunsAskedFor()).status != Status::kPass; }), 1);
}

TEST_P(Simulation, TenPercentDropsAreCaughtAtTheRunsAskedFor) {
  EXPECT_GE(Percent("drops caught", [&] { return MetricOf(Trial(RunsAskedFor(), 0.1), "regressed") > 0; }), 95);
}

TEST_P(Simulation, TenPercentDropsRarelyPassOnTooFewRuns) {
  EXPECT_LE(Percent("drops passed at 3 runs", [&] { return Trial(3, 0.1).status == Status::kPass; }), 1);
}

INSTANTIATE_TEST_SUITE_P(PercentNoise, Simulation, testing::Values(1, 8), testing::PrintToStringParamName());

}  // namespace
}  // namespace ibverify
