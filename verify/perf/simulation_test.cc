// How often the gate is wrong, on seeded runs with a known noise and a known loss.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "verify/evidence/testing.h"
#include "verify/perf/gate.h"

namespace ibverify {
namespace {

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
    Table table{std::string(kSamplesTable), {"set-up", std::string(kBandwidthUnit)}};
    table.rows.resize(GetParam().sizes);
    for (size_t i = 0; i < table.rows.size(); ++i) {
      table.rows[i] = {SampleLabel{"a", 2U << i}.Text(), std::vector<double>(runs)};
      for (double& value : table.rows[i].values) value = noise(random_) * (i == 0 ? 1 - loss : 1);
    }
    return table;
  }

  Result Trial(size_t runs, double loss = 0) {
    const Table before = Sweep(runs);
    Result result{.tables = {Sweep(runs, loss)}};
    ApplyThroughputGate(result, before);
    return result;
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
