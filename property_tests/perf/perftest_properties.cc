// What holds of any perftest output.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>

#include "property_tests/perf/judge.h"
#include "property_tests/perf/perftest_text.h"
#include "src/fabric/input_error.h"

namespace ibverify {
namespace {

BandwidthRun AnySweep(PerftestVersion oldest = PerftestVersion::kWithoutRate) {
  BandwidthRun run{
      .rows = {},
      .version = static_cast<PerftestVersion>(*rc::gen::inRange(static_cast<int>(oldest), 3)),
      .in_gigabits = *rc::gen::arbitrary<bool>()};
  // From an emulator's 0.05 Gb/s to a switch port's 800.
  const auto gbps = rc::gen::map(rc::gen::resize(100, rc::gen::inRange(0, 14'000)),
                                 [](int step) { return 0.05 * std::exp2(step / 1000.0); });
  for (int shift = *rc::gen::resize(100, rc::gen::inRange(1, 24)), left = *rc::gen::inRange(1, 6);
       shift < 24 && left > 0; ++shift, --left) {
    run.rows.push_back({uint64_t{1} << shift, *gbps});
  }
  return run;
}

bool Passes(const Files& files) {
  try {
    const Status status = JudgePerf(files).valid.status;
    return status == Status::kPass || status == Status::kWarn;
  } catch (const InputError&) {
    return false;
  }
}

RC_GTEST_PROP(PerftestText, GivesTheBestAverageInAnyUnit, ()) {
  const BandwidthRun run = AnySweep();
  const Result valid = JudgePerf({{"a.txt", run.ClientText()}}).valid;
  double best = 0;
  for (const BandwidthRun::Row& row : run.rows) best = std::max(best, row.gbps);
  RC_ASSERT(valid.status == Status::kPass);
  RC_ASSERT(std::abs(MetricOf(valid, "best_gbps") - best) <= 0.00501);
}

RC_GTEST_PROP(PerftestJson, RecoversItsUnit, ()) {
  const BandwidthRun run = AnySweep(PerftestVersion::kLooseJson);
  const Result valid = JudgePerf({{"a.json", run.ClientJson()}}).valid;
  RC_ASSERT(valid.status == Status::kWarn);
  RC_ASSERT(std::abs(MetricOf(valid, "best_gbps") - run.rows.back().gbps) <= 0.00501);
}

RC_GTEST_PROP(PerftestRuns, CountOnceHoweverManyCopiesThereAre, ()) {
  Files files;
  const auto name = [&] {
    return std::to_string(*rc::gen::inRange(0, 1000)) + "-" + std::to_string(files.size());
  };
  double rows = 0;
  for (unsigned serial = *rc::gen::inRange(1U, 5U); serial > 0; --serial) {
    BandwidthRun run = AnySweep(PerftestVersion::kLooseJson);
    run.serial = serial;
    rows += static_cast<double>(run.rows.size());
    files.emplace(name(), run.ClientText());
    for (const std::string& copy : {run.ClientText(), run.ServerText(), run.ClientJson()}) {
      if (*rc::gen::arbitrary<bool>()) files.emplace(name(), copy);
    }
  }
  const Result valid = JudgePerf(files).valid;
  RC_ASSERT(valid.status == Status::kPass);
  RC_ASSERT(MetricOf(valid, "rows") == rows);
}

RC_GTEST_PROP(PerftestText, CutBeforeItsClosingRuleNeverPasses, ()) {
  const std::string text = AnySweep().ClientText();
  const size_t cut =
      *rc::gen::resize(100, rc::gen::inRange<size_t>(0, text.size() - kPerftestRule.size() + 1));
  RC_ASSERT_FALSE(Passes({{"a.txt", text.substr(0, cut)}}));
}

RC_GTEST_PROP(PerftestText, TheNextRunsRuleClosesNothing, ()) {
  BandwidthRun run = AnySweep();
  const std::string first = run.ClientText();
  run.serial = 1;
  const std::string next = *rc::gen::arbitrary<bool>() ? run.ClientText() : run.ServerText();
  RC_ASSERT(Passes({{"a.txt", first + next}}));
  RC_ASSERT_FALSE(Passes({{"a.txt", first.substr(0, first.size() - kPerftestRule.size()) + next}}));
}

RC_GTEST_PROP(PerftestJson, CutAnywhereNeverPasses, ()) {
  const std::string json = AnySweep(PerftestVersion::kLooseJson).ClientJson();
  const size_t cut = *rc::gen::resize(100, rc::gen::inRange<size_t>(0, json.rfind('}')));
  RC_ASSERT_FALSE(Passes({{"a.json", json.substr(0, cut)}}));
}

}  // namespace
}  // namespace ibverify
