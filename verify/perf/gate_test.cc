#include "verify/perf/gate.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "property_tests/perf/judge.h"
#include "src/fabric/input_error.h"

namespace ibverify {
namespace {

using testing::HasSubstr;

Table Samples(std::vector<double> values, std::string_view unit = kBandwidthUnit,
              const std::string& setup = "a") {
  return {std::string(kSamplesTable),
          {"set-up", std::string(unit)},
          {{SampleLabel{setup, 2}.Text(), std::move(values)}}};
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
  EXPECT_THAT(result.witnesses.at(0).text,
              HasSubstr("regressed: 98 Gb/s over 3 runs against 100 over 5 (-2.0%"));
}

TEST(Gate, NeedsFourRunsInAllToTellALoss) {
  const Table before = Samples({100.001, 100.002});
  EXPECT_EQ(MetricOf(Gate(before, Samples({50.001, 50.002})), "regressed"), 1);
  EXPECT_EQ(MetricOf(Gate(before, Samples({50.001})), "regressed"), 0);
}

TEST(Gate, KnowsThatLessLatencyIsBetter) {
  const Table quick = Samples({1.00, 1.01, 1.00}, kLatencyUnit);
  const Table slow = Samples({1.20, 1.21, 1.20}, kLatencyUnit);
  EXPECT_EQ(MetricOf(Gate(quick, slow), "regressed"), 1);
  EXPECT_EQ(Gate(slow, quick).status, Status::kPass);
}

TEST(Gate, OnePrintedDigitIsNoRegression) {
  EXPECT_EQ(
      Gate(Samples(std::vector(9, 0.70), kLatencyUnit), Samples(std::vector(9, 0.71), kLatencyUnit))
          .status,
      Status::kPass);
}

TEST(Gate, AllowsForRoundingOnlyWhereBothSidesAreRounded) {
  const Table before = Samples(std::vector(99, 0.70), kLatencyUnit);
  EXPECT_EQ(Gate(before, Samples(std::vector(99, 0.7099), kLatencyUnit)).summary,
            "1 row regressed");
}

// Three runs whose logarithms have this mean and standard deviation.
Table ThreeRuns(double mean, double deviation) {
  return Samples({std::exp(mean - deviation), std::exp(mean), std::exp(mean + deviation)});
}

// Three runs a side, a relative 1% apart, have a standard error of 0.816%. With
// the t of 4.604 that tables give for 0.5% and 4 degrees, 1% + 3.76% stands out.
TEST(Gate, RaisesTheAlarmWhereStudentsTableSays) {
  EXPECT_EQ(MetricOf(Gate(ThreeRuns(0, 0.01), ThreeRuns(-0.0475, 0.01)), "regressed"), 0);
  EXPECT_EQ(MetricOf(Gate(ThreeRuns(0, 0.01), ThreeRuns(-0.0477, 0.01)), "regressed"), 1);
}

// A single run is taken to be as noisy as the three: an error of 1.155%, and a t of 9.925.
TEST(Gate, LendsTheBaselinesNoiseToASingleRun) {
  EXPECT_EQ(MetricOf(Gate(ThreeRuns(0, 0.01), Samples({std::exp(-0.124)})), "regressed"), 0);
  EXPECT_EQ(MetricOf(Gate(ThreeRuns(0, 0.01), Samples({std::exp(-0.125)})), "regressed"), 1);
}

// A 10% loss is 0.1054 in logarithms, or 0.0954 beyond what is tolerated. It is caught 99 times in
// 100 if that spans 4.604 + 3.747 standard errors, so up to a deviation of 1.398%.
TEST(Gate, PassesOnlyWhereItWouldHaveCaughtATenthAndHasRuledOneOut) {
  const auto passes = [](double loss, double deviation) {
    return Gate(ThreeRuns(0, deviation), ThreeRuns(-loss, deviation)).status == Status::kPass;
  };
  EXPECT_TRUE(passes(0, 0.0139));
  EXPECT_FALSE(passes(0, 0.0141));
  // 0.1054 less 4.604 errors of 1.135%.
  EXPECT_TRUE(passes(0.0530, 0.0139));
  EXPECT_FALSE(passes(0.0532, 0.0139));
}

// With chi-squared's 1.064, a deviation of 1.3% may really be 2.52%. By Student's table, five runs
// a side would then need 5.5, and six need 4.9.
TEST(Gate, AsksForTheFewestRunsThatWouldTellButAlwaysForMore) {
  EXPECT_EQ(MetricOf(Gate(ThreeRuns(0, 0.013), ThreeRuns(-0.0575, 0.013)), "runs_needed"), 6);
  EXPECT_EQ(MetricOf(Gate(Samples(std::vector(9999, 1.0001)), ThreeRuns(0, 0.15)), "runs_needed"),
            4);
}

TEST(Gate, GivesTheNoiseOnlyWhereItIsKnown) {
  EXPECT_EQ(Gate(Samples({100}), Samples({90})).witnesses.at(0).text,
            "a @ 2 B is too noisy to tell: 90 Gb/s over 1 run against 100 over 1 (-10.0%); needs 5 "
            "runs both now and in the baseline");
  EXPECT_THAT(Gate(ThreeRuns(0, 0.08), ThreeRuns(0, 0.08)).witnesses.at(0).text,
              HasSubstr(", noise 8.0%)"));
}

TEST(Gate, CountsEachKindOfRow) {
  const auto table = [](const std::map<std::string, std::vector<double>>& rows) {
    Table all = Samples({});
    for (const auto& [setup, values] : rows)
      all.rows.push_back({SampleLabel{setup, 8}.Text(), values});
    return all;
  };
  const std::vector<double> steady = kSteady.rows[0].values;
  const Result result =
      Gate(table({{"a", steady}, {"b", steady}, {"c", steady}, {"d", {100}}, {"e", steady}}),
           table({{"a", steady}, {"b", steady}, {"c", {50, 50}}, {"d", {100}}, {"f", steady}}));
  EXPECT_EQ(result.summary,
            "1 row regressed, 1 row too noisy to tell (5 runs needed), 2 rows unchanged, 1 row of "
            "the baseline not measured, 1 row not in the baseline");
  EXPECT_EQ(result.violations, 3);
  EXPECT_THAT(result.advice, HasSubstr("give 5 runs"));
  EXPECT_EQ(Gate(kSteady, kSteady).advice, "");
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
  EXPECT_EQ(
      MetricOf(Gate(Samples(std::vector(200, 100.001)), Samples({85, 100, 115})), "too_noisy"), 1);
}

TEST(Gate, NothingComparableFails) {
  const Table unlike = Samples({100, 100, 100}, kBandwidthUnit, "b");
  for (const Result& result : {Gate(kSteady, unlike), Gate(kSteady, {}), Gate({}, kSteady)}) {
    EXPECT_EQ(result.status, Status::kFail);
    EXPECT_THAT(result.summary, HasSubstr("nothing comparable"));
    EXPECT_EQ(result.violations, 1);
    EXPECT_THAT(result.advice, HasSubstr("write a new baseline"));
  }
  EXPECT_EQ(Gate({}, {}).status, Status::kSkipped);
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
  Table unusable = Samples({});
  unusable.rows.push_back({"no size", {1}});
  EXPECT_THAT(Gate(unusable, Samples({3})).tables.at(1).rows.at(0).values, testing::ElementsAre(3));
}

TEST(Gate, RefusesABaselineThatNoRunCouldHaveMade) {
  EXPECT_THROW(Gate(Samples({1, 0}), kSteady), InputError);
}

struct Conditions {
  int percent_noise;
  int sizes;
};
void PrintTo(const Conditions& conditions, std::ostream* out) {
  *out << fmt::format("Noise{}Sizes{}", conditions.percent_noise, conditions.sizes);
}

// Runs with normal noise, gated as a user would: three first, then as many as the gate asks for.
class Simulation : public testing::TestWithParam<Conditions> {
 protected:
  static constexpr int kTrials = 1000;

  // The loss is at one size alone, which is the hardest to find.
  Table Sweep(size_t runs, double loss = 0) {
    std::normal_distribution<double> noise(1, GetParam().percent_noise / 100.0);
    Table table = Samples({});
    table.rows.resize(GetParam().sizes);
    for (size_t i = 0; i < table.rows.size(); ++i) {
      table.rows[i] = {SampleLabel{"a", 2U << i}.Text(), std::vector<double>(runs)};
      for (double& value : table.rows[i].values) value = noise(random_) * (i == 0 ? 1 - loss : 1);
    }
    return table;
  }

  Result Trial(size_t runs, double loss = 0) {
    const Table before = Sweep(runs);
    return Gate(before, Sweep(runs, loss));
  }

  static bool Regressed(const Result& result) { return MetricOf(result, "regressed") > 0; }

  static double Percent(std::string_view what, int count) {
    const double percent = 100.0 * count / kTrials;
    fmt::print("{}: {:.1f}%\n", what, percent);
    return percent;
  }

 private:
  std::mt19937_64 random_{1};
};

TEST_P(Simulation, FewRunsRarelyGiveAWrongAnswer) {
  int alarms = 0, passes = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    alarms += Regressed(Trial(3));
    passes += Trial(3, 0.1).status == Status::kPass;
  }
  EXPECT_LE(Percent("false alarms", alarms), 1);
  EXPECT_LE(Percent("10% drops passed", passes), 1);
}

TEST_P(Simulation, TheRunsAskedForCatchDropsAndRaiseFewAlarms) {
  int alarms = 0, caught = 0, passes = 0;
  std::vector<size_t> asked;
  for (int trial = 0; trial < kTrials; ++trial) {
    const double needed = MetricOf(Trial(3), "runs_needed");
    const size_t runs = asked.emplace_back(std::isnan(needed) ? 3 : static_cast<size_t>(needed));
    const Result unchanged = Trial(runs);
    alarms += Regressed(unchanged);
    passes += unchanged.status == Status::kPass;
    caught += Regressed(Trial(runs, 0.1));
  }
  std::ranges::sort(asked);
  fmt::print("median runs asked for: {}\n", asked[kTrials / 2]);
  EXPECT_LE(Percent("false alarms", alarms), 1);
  EXPECT_GE(Percent("10% drops caught", caught), 95);
  EXPECT_GE(Percent("unchanged runs passed without asking for more", passes), 80);
}

INSTANTIATE_TEST_SUITE_P(Gate, Simulation,
                         testing::Values(Conditions{1, 23}, Conditions{8, 23}, Conditions{1, 1},
                                         Conditions{8, 1}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace ibverify
