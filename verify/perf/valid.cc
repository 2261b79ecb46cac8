#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "verify/perf/measurements.h"

namespace ibverify {
namespace {

uint64_t RowsAtStake(const PerftestRun& run) { return std::max<size_t>(run.rows.size(), 1); }

Witness UnconfirmedRunWitness(const PerftestRun& run) {
  return {.text = fmt::format("{}:{}: nothing shows that this run of {} finished", run.file,
                              run.line, run.setup.Label()),
          .key = "unconfirmed " + RunKey(run),
          .violations = RowsAtStake(run)};
}

}  // namespace

std::string RunKey(const PerftestRun& run) {
  return fmt::format("{} in {}", run.setup.Label(),
                     std::filesystem::path(run.file).filename().string());
}

Witness FailedRunWitness(const PerftestRun& run) {
  std::string text = run.failure;
  if (text.empty()) {
    text = run.rows.empty()
               ? fmt::format("{}:{}: the run ends before its first result", run.file, run.line)
               : fmt::format("{}:{}: the run ends after the row for {} bytes, with no closing rule",
                             run.file, run.rows.back().line, run.rows.back().bytes);
  }
  if (!run.setup.test.empty()) text += fmt::format(" ({})", run.setup.Label());
  return {.text = text, .key = "failed " + RunKey(run), .violations = RowsAtStake(run)};
}

Witness UnrealRowWitness(const PerftestRun& run, const PerftestRow& row) {
  return {.text = fmt::format("{} at {} bytes ({})", row.fault, row.bytes, run.setup.Label()),
          .key = fmt::format("unreal {} at {}", RunKey(run), row.bytes)};
}

// One pass over the rows.
Result CheckPerfValid(const Subject& subject) {
  const auto* measured = subject.evidence.Find<Measurements>();

  std::vector<Witness> faults, doubts;
  uint64_t rows = 0, bad_runs = 0;
  double best_gbps = 0;
  for (const PerftestRun& run : measured->runs) {
    const size_t earlier_faults = faults.size();
    if (run.Failed()) faults.push_back(FailedRunWitness(run));
    if (run.completion == Completion::kUnknown) doubts.push_back(UnconfirmedRunWitness(run));
    const bool is_bandwidth = run.setup.Kind() == PerftestKind::kBandwidth;
    for (const PerftestRow& row : run.rows) {
      if (!row.fault.empty() && !run.Failed()) faults.push_back(UnrealRowWitness(run, row));
      if (row.fault.empty() && is_bandwidth)
        best_gbps = std::max({best_gbps, row.value, row.in_place_value.value_or(0)});
    }
    rows += run.rows.size();
    bad_runs += faults.size() > earlier_faults ? 1 : 0;
  }

  const std::string runs = Count(measured->runs.size(), "run");
  const size_t unconfirmed = doubts.size();
  Result result =
      faults.empty() ? Judged(std::move(doubts), Status::kWarn) : Judged(std::move(faults));
  if (result.status == Status::kFail) {
    result.summary = fmt::format("{} of {} failed or gave wrong figures", Grouped(bad_runs), runs);
  } else if (result.status == Status::kWarn) {
    result.summary = fmt::format("{} of {} may not have finished", Grouped(unconfirmed), runs);
    result.advice = "add each run's text output, or its exit status as NAME.exit";
  } else {
    result.summary = fmt::format("{} finished, with {}", runs, Count(rows, "row"));
    if (const auto count =
            std::ranges::count(measured->runs, true, &PerftestRun::values_unchecked)) {
      result.summary += fmt::format("; {} did not check the values (-c 0)", Count(count, "run"));
    }
  }
  result.metrics.push_back({"rows", static_cast<double>(rows)});
  // Noisy, so it is for the gate to judge and not for a baseline's metrics.
  if (best_gbps > 0) result.metrics.push_back({"best_gbps", best_gbps});
  return result;
}

}  // namespace ibverify
