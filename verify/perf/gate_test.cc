#include "verify/perf/gate.h"

#include <gmock/gmock.h>

#include <cmath>
#include <map>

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
  Result floor = Judged({{.text = "below the floor"}});
  floor.summary = "1 row did not meet it";
  const Result result = Gate(kSteady, kSteady, floor);
  EXPECT_EQ(result.status, Status::kFail);
  EXPECT_EQ(result.summary, "1 row did not meet it; 1 row unchanged");
  EXPECT_EQ(Gate(kSteady, Samples({50, 50}), floor).violations, 2);
  EXPECT_EQ(Gate(kSteady, kSteady).reason, "");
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
  for (const double sample : {0.0, -1.0, HUGE_VAL, std::nan("")}) {
    EXPECT_THROW(Gate(Samples({1, sample}), kSteady), InputError) << sample;
  }
  Table twice = kSteady;
  twice.rows.push_back({kSteady.rows[0].label, {}});
  EXPECT_EQ(Gate(twice, kSteady).summary, "1 row unchanged");
  twice.rows.back().values = {100};
  EXPECT_THROW(Gate(twice, kSteady), InputError);
}

// With five rows, each may raise 0.1% of false alarms: a t of 7.173, so 1% + 5.86% stands out.
TEST(Gate, SharesItsFalseAlarmsAmongTheRowsOfASweep) {
  const auto sweep = [](double loss) {
    Table table = ThreeRuns(-loss, 0.01);
    for (const uint64_t bytes : {4, 8, 16, 32}) {
      table.rows.push_back({SampleLabel{"a", bytes}.Text(), kSteady.rows[0].values});
    }
    return table;
  };
  EXPECT_EQ(Gate(sweep(0), sweep(0.0685)).witnesses.at(0).key, "too noisy a @ 2 B");
  const Result result = Gate(sweep(0), sweep(0.0687));
  EXPECT_EQ(result.witnesses.at(0).key, "regressed a @ 2 B");
  EXPECT_EQ(MetricOf(result, "compared"), 5);
}

// An error of 4.08% could not catch a tenth, but a gain of 4.604 errors less 1% rules out any loss.
TEST(Gate, PassesNoisyRunsThatAreClearlyBetter) {
  EXPECT_EQ(Gate(ThreeRuns(0, 0.05), ThreeRuns(0.177, 0.05)).status, Status::kFail);
  EXPECT_EQ(Gate(ThreeRuns(0, 0.05), ThreeRuns(0.179, 0.05)).status, Status::kPass);
}

// Welch's error is that of both sides, the root of 0.01^2 / 101 + 0.1^2 / 3, or 5.774%. With the t
// of 2.625 for 102 degrees, 1% + 15.16% stands out.
TEST(Gate, TakesTheNoiseOfTheFewerRunsWhereItIsTheLarger) {
  std::vector<double> many{1};
  for (int run = 0; run < 100; ++run) many.push_back(std::exp(run % 2 == 0 ? 0.01 : -0.01));
  EXPECT_EQ(MetricOf(Gate(Samples(many), ThreeRuns(-0.161, 0.1)), "regressed"), 0);
  EXPECT_EQ(MetricOf(Gate(Samples(many), ThreeRuns(-0.162, 0.1)), "regressed"), 1);
  EXPECT_EQ(MetricOf(Gate(ThreeRuns(0.161, 0.1), Samples(many)), "regressed"), 0);
  EXPECT_EQ(MetricOf(Gate(ThreeRuns(0.162, 0.1), Samples(many)), "regressed"), 1);
}

TEST(Gate, ReplacesTheCurveThatWasDrawnWithoutABaseline) {
  Result result{.tables = {Samples({3}, kLatencyUnit)}};
  AttachCurves(result, nullptr);
  EXPECT_THAT(result.tables.at(1).columns, testing::ElementsAre("bytes", "usec now"));
  ApplyThroughputGate(result, Samples({2}, kLatencyUnit));
  ASSERT_EQ(result.tables.size(), 2);
  EXPECT_THAT(result.tables[1].columns, testing::ElementsAre("bytes", "usec now", "usec baseline"));
  EXPECT_THAT(result.witnesses.at(0).text,
              HasSubstr("3 usec over 1 run against 2 over 1 (+50.0%)"));
}

TEST(SampleLabel, IsASetUpAndASizeAndNothingElse) {
  EXPECT_EQ(SampleLabel::Parse("a@b @ 64 B").value_or(SampleLabel()).Text(), "a@b @ 64 B");
  for (const char* text : {"64 B", "a @ B", "a @ 64", "a @ 64 B each"}) {
    EXPECT_FALSE(SampleLabel::Parse(text).has_value()) << text;
  }
}

}  // namespace
}  // namespace ibverify
