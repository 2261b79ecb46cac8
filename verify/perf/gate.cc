#include "verify/perf/gate.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "src/fabric/input_error.h"
#include "verify/perf/comparison.h"

namespace ibverify {
namespace {

using Samples = std::map<std::string_view, std::span<const double>>;

Samples ByLabel(const Table& table) {
  Samples samples;
  for (const Table::Row& row : table.rows) {
    if (!std::ranges::all_of(row.values, [](double v) { return std::isfinite(v) && v > 0; })) {
      throw InputError(fmt::format("a sample of '{}' is not a positive number", row.label));
    }
    if (!row.values.empty() && !samples.emplace(row.label, row.values).second) {
      throw InputError(fmt::format("the samples of '{}' are given twice", row.label));
    }
  }
  return samples;
}

// What the gate found, row by row.
class Tally {
 public:
  Tally(bool is_latency, size_t compared) : is_latency_(is_latency), compared_(compared) {}

  void Add(const std::string& label, std::span<const double> before,
           std::span<const double> after) {
    const Comparison found =
        Compare(before, after, is_latency_ ? Better::kLower : Better::kHigher, compared_);
    if (found.change == Change::kUnchanged) return;
    const std::string figures =
        fmt::format("{:.4g} {} over {} against {:.4g} over {} ({:+.1f}%{})", found.after,
                    is_latency_ ? kLatencyUnit : kBandwidthUnit, Count(after.size(), "run"),
                    found.before, before.size(), 100 * (found.after / found.before - 1),
                    found.noise > 0 ? fmt::format(", noise {:.1f}%", 100 * found.noise) : "");
    if (found.change == Change::kRegressed) {
      regressed_.push_back(
          {.text = fmt::format("{} regressed: {}", label, figures), .key = "regressed " + label});
      return;
    }
    runs_needed_ = std::max(runs_needed_, found.runs_needed);
    noisy_.push_back({.text = fmt::format(
                          "{} is too noisy to tell: {}; needs {} runs both now and in the baseline",
                          label, figures, found.runs_needed),
                      .key = "too noisy " + label});
  }

  void AddMissing(const std::string& label) {
    missing_.push_back({.text = label + " is in the baseline, but no valid run measured it",
                        .key = "not measured " + label});
  }

  void WriteTo(Result& result, size_t new_rows) const {
    const std::string floor_summary = result.witnesses.empty() ? "" : result.summary + "; ";
    for (const std::vector<Witness>* kind : {&regressed_, &noisy_, &missing_}) {
      result.witnesses.insert(result.witnesses.end(), kind->begin(), kind->end());
      result.violations += kind->size();
    }
    if (compared_ == 0 && missing_.empty()) {
      result.witnesses.push_back({.text = "the baseline has no samples", .key = "no samples"});
      ++result.violations;
    }
    result.status = result.witnesses.empty() ? Status::kPass : Status::kFail;
    result.reason.clear();
    result.summary = floor_summary + Summary(new_rows);
    result.metrics.push_back({"compared", static_cast<double>(compared_)});
    result.metrics.push_back({"regressed", static_cast<double>(regressed_.size())});
    result.metrics.push_back({"too_noisy", static_cast<double>(noisy_.size())});
    if (!noisy_.empty()) {
      result.metrics.push_back({"runs_needed", static_cast<double>(runs_needed_)});
      result.advice = fmt::format(
          "give {} runs of each set-up, both now and in the baseline; longer runs are less noisy",
          runs_needed_);
    } else if (compared_ == 0) {
      result.advice = "repeat the baseline's set-ups, or write a new baseline";
    }
  }

 private:
  std::string Summary(size_t new_rows) const {
    std::vector<std::string> parts;
    const auto add = [&](size_t rows, std::string_view what) {
      if (rows > 0) parts.push_back(fmt::format("{} {}", Count(rows, "row"), what));
    };
    add(regressed_.size(), "regressed");
    add(noisy_.size(), fmt::format("too noisy to tell ({} runs needed)", runs_needed_));
    add(compared_ - regressed_.size() - noisy_.size(), "unchanged");
    add(missing_.size(), "of the baseline not measured");
    add(new_rows, "not in the baseline");
    return fmt::format("{}{}", compared_ == 0 ? "nothing comparable: " : "",
                       fmt::join(parts, ", "));
  }

  bool is_latency_;
  size_t compared_;
  uint64_t runs_needed_ = 0;
  std::vector<Witness> regressed_;
  std::vector<Witness> noisy_;
  std::vector<Witness> missing_;
};

}  // namespace

void ApplyThroughputGate(Result& result, const Table& baseline_samples) {
  const Table* table = FindSamples(result);
  const Samples now = table == nullptr ? Samples() : ByLabel(*table);
  const Samples before = ByLabel(baseline_samples);
  if (now.empty() && before.empty()) return;

  const size_t compared =
      std::ranges::count_if(before, [&](const auto& row) { return now.contains(row.first); });
  Tally tally(!now.empty() && std::ranges::count(table->columns, kLatencyUnit) > 0, compared);
  for (const Table::Row& row : baseline_samples.rows) {
    if (row.values.empty()) continue;
    if (const auto found = now.find(row.label); found != now.end()) {
      tally.Add(row.label, row.values, found->second);
    } else {
      tally.AddMissing(row.label);
    }
  }
  tally.WriteTo(result, now.size() - compared);
  AttachCurves(result, &baseline_samples);
}

}  // namespace ibverify
