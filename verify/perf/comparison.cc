#include "verify/perf/comparison.h"

#include <algorithm>
#include <boost/math/distributions/chi_squared.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/statistics/univariate_statistics.hpp>
#include <cmath>
#include <vector>

namespace ibverify {
namespace {

// Bandwidth and latency are gated apart, and share a budget of 1%.
constexpr double kFalseAlarmRate = 0.005;
constexpr double kFalsePassRate = 0.005;
// What the run count aims for, were the noise known.
constexpr double kMissRate = 0.01;
constexpr double kUnderstatedNoiseRate = 0.1;
// Runs that happen to agree to the last digit do not prove that there is no noise.
constexpr double kLeastNoise = 0.001;
// What to ask for while nothing is known of the noise.
constexpr uint64_t kFirstRuns = 5;
constexpr double kMostRuns = 1e6;
// perftest prints two decimals.
constexpr double kPrintedStep = 0.01;

using DoublesOnly = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

double CriticalT(double freedom, double tail) {
  return -quantile(boost::math::students_t_distribution<double, DoublesOnly>(freedom), tail);
}

struct Logarithms {
  explicit Logarithms(std::span<const double> values) : count(values.size()) {
    std::vector<double> logs;
    for (const double value : values) logs.push_back(std::log(value));
    mean = boost::math::statistics::mean(logs);
    if (count > 1) variance = boost::math::statistics::sample_variance(logs);
  }

  double count;
  double mean = 0;
  double variance = 0;
};

bool AreRounded(std::span<const double> values) {
  return std::ranges::all_of(
      values, [](double value) { return std::abs(std::remainder(value, kPrintedStep)) < 1e-9; });
}

// How many standard errors a loss must span to raise the alarm nearly every time.
double ErrorsToStandOut(double freedom, double alarm_rate) {
  return CriticalT(freedom, alarm_rate) + CriticalT(freedom, kMissRate);
}

// A few runs often understate the noise. A sweep asks for what its worst row
// needs, which makes up for that by itself.
double CautiousVariance(double variance, double freedom, size_t comparisons) {
  const double risk =
      std::min(0.5, std::pow(kUnderstatedNoiseRate, 1 / static_cast<double>(comparisons)));
  return variance * freedom /
         quantile(boost::math::chi_squared_distribution<double, DoublesOnly>(freedom), risk);
}

// The fewest runs a side at which a loss of `gap` beyond the tolerance stands out.
uint64_t RunsNeeded(double variance, double gap, double alarm_rate) {
  const auto suffice = [&](double freedom) {
    return std::ceil(2 * variance * std::pow(ErrorsToStandOut(freedom, alarm_rate) / gap, 2));
  };
  double runs = std::clamp(suffice(kMostRuns), 2.0, kMostRuns);
  while (runs < kMostRuns && runs < suffice(2 * runs - 2)) ++runs;
  return static_cast<uint64_t>(runs);
}

}  // namespace

Comparison Compare(std::span<const double> before, std::span<const double> after, Better better,
                   size_t comparisons) {
  const Logarithms old(before);
  const Logarithms now(after);
  Comparison result{.before = std::exp(old.mean), .after = std::exp(now.mean)};
  const double freedom = old.count + now.count - 2;
  if (freedom < 2) {
    result.runs_needed = kFirstRuns;
    return result;
  }

  const double variance =
      std::max(((old.count - 1) * old.variance + (now.count - 1) * now.variance) / freedom,
               kLeastNoise * kLeastNoise);
  result.noise = std::sqrt(variance);
  // Pooling is exact if nothing changed. Welch's error is larger where the side
  // with fewer runs is the noisier, which pooling would hide.
  const double error = std::sqrt(std::max(variance / old.count + variance / now.count,
                                          old.variance / old.count + now.variance / now.count));

  const double sign = better == Better::kHigher ? -1 : 1;
  const double loss = sign * (now.mean - old.mean);
  const double to_catch = sign * std::log1p(sign * kLossToCatch);
  // A latency that goes from 0.70 to 0.71 may not have moved at all.
  const double rounding =
      AreRounded(before) && AreRounded(after) ? kPrintedStep / result.before : 0;
  const double tolerated = std::clamp(rounding * 1.01, kToleratedLoss, to_catch / 2);
  const double alarm_rate = kFalseAlarmRate / static_cast<double>(comparisons);
  const double margin = CriticalT(freedom, alarm_rate) * error;
  const double gap = to_catch - tolerated;
  const bool could_catch = ErrorsToStandOut(freedom, alarm_rate) * error <= gap;

  if (loss - margin > tolerated) {
    result.change = Change::kRegressed;
  } else if (loss + margin < tolerated ||
             (could_catch && loss + CriticalT(freedom, kFalsePassRate) * error < to_catch)) {
    result.change = Change::kUnchanged;
  } else {
    result.runs_needed =
        std::max(RunsNeeded(CautiousVariance(variance, freedom, comparisons), gap, alarm_rate),
                 std::min(before.size(), after.size()) + 1);
  }
  return result;
}

}  // namespace ibverify
