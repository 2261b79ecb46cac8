// perf.bandwidth and perf.latency, which differ only in which way is better.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "verify/perf/measurements.h"
#include "verify/perf/samples.h"

namespace ibverify {
namespace {

struct Quantity {
  PerftestKind kind;
  std::string_view name;
  std::string_view unit;
  std::string_view option;
  Limits Measurements::*limits;

  // A collective is as good as the worse of its two placements.
  double Of(const PerftestRun& run, const PerftestRow& row) const {
    if (kind == PerftestKind::kLatency) return run.is_collective ? row.microseconds : row.value;
    return std::min(row.value, row.in_place_value.value_or(row.value));
  }
  bool Meets(double value, double limit) const {
    return kind == PerftestKind::kBandwidth ? value >= limit : value <= limit;
  }
};

// The sizes of a run, from first to last, that the overall limit applies to.
std::pair<uint64_t, uint64_t> SizesUnderLimit(const Quantity& quantity, const PerftestRun& run,
                                              double limit) {
  if (quantity.kind == PerftestKind::kLatency) {
    // A collective's smallest sizes round down to nothing.
    const auto size = [](const PerftestRow& row) {
      return row.bytes == 0 ? UINT64_MAX : row.bytes;
    };
    const uint64_t smallest = std::ranges::min_element(run.rows, {}, size)->bytes;
    return {smallest, smallest};
  }
  // Small messages never fill a link.
  const auto value = [&](const PerftestRow& row) { return quantity.Of(run, row); };
  const auto reached =
      std::ranges::find_if(run.rows, [&](const PerftestRow& row) { return value(row) >= limit; });
  if (reached != run.rows.end()) return {reached->bytes, UINT64_MAX};
  const uint64_t best = std::ranges::max_element(run.rows, {}, value)->bytes;
  return {best, best};
}

// The server of ib_send_bw times its completions, and may poll all those of a short run at once.
bool IsBurstOfReceives(const PerftestRun& run, const PerftestRow& row) {
  constexpr uint64_t kDefaultIterations = 1000;
  constexpr double kShortestSeconds = 0.01;
  const double gigabits =
      8e-9 * static_cast<double>(row.bytes) * static_cast<double>(row.iterations);
  return run.is_server && run.setup.test == "Send BW" && row.iterations < kDefaultIterations &&
         gigabits < kShortestSeconds * row.value;
}

class LimitCheck {
 public:
  LimitCheck(const Quantity& quantity, const Limits& limits)
      : quantity_(quantity), limits_(limits) {}

  void Add(const PerftestRun& run) {
    if (run.Failed()) {
      witnesses_.push_back(FailedRunWitness(run));
      return;
    }
    if (run.rows.empty()) return;
    const auto [first, last] = SizesUnderLimit(quantity_, run, limits_.overall.value_or(0));
    for (const PerftestRow& row : run.rows) {
      const auto own = limits_.by_size.find(row.bytes);
      sizes_.insert(row.bytes);
      if (!row.fault.empty()) {
        witnesses_.push_back(UnrealRowWitness(run, row));
      } else if (own != limits_.by_size.end()) {
        Judge(run, row, own->second);
      } else if (limits_.overall && row.bytes >= first && row.bytes <= last) {
        Judge(run, row, *limits_.overall);
      }
    }
  }

  Result Conclude() && {
    for (const auto& [bytes, limit] : limits_.by_size) {
      if (!sizes_.contains(bytes)) AddUnmeasured(fmt::format(" at {} bytes", bytes));
    }
    if (judged_ == 0 && witnesses_.empty()) AddUnmeasured("");
    Result result = Judged(std::move(witnesses_));
    result.summary =
        result.status == Status::kPass
            ? fmt::format("{} met {}", Count(judged_, "row"), quantity_.option)
            : fmt::format("{} did not meet {}", Count(result.violations, "row"), quantity_.option);
    return result;
  }

 private:
  void Judge(const PerftestRun& run, const PerftestRow& row, double limit) {
    ++judged_;
    if (IsBurstOfReceives(run, row)) {
      witnesses_.push_back(
          {.text = fmt::format("{}:{}: the server timed only {} of {} bytes, which can give any "
                               "figure; give the client's output ({})",
                               run.file, row.line, Count(row.iterations, "receive"), row.bytes,
                               run.setup.Label()),
           .key = fmt::format("server only {} at {}", RunKey(run), row.bytes)});
      return;
    }
    const double value = quantity_.Of(run, row);
    if (quantity_.Meets(value, limit)) return;
    witnesses_.push_back(
        {.text = fmt::format("{}:{}: {:.6g} {} at {} bytes is {} {:g} ({})", run.file, row.line,
                             value, quantity_.unit, row.bytes,
                             quantity_.kind == PerftestKind::kBandwidth ? "below" : "above", limit,
                             run.setup.Label()),
         .key = fmt::format("limit {} at {}", RunKey(run), row.bytes)});
  }

  void AddUnmeasured(const std::string& where) {
    witnesses_.push_back({.text = fmt::format("{} was given, but no valid run measured {}{}",
                                              quantity_.option, quantity_.name, where),
                          .key = "not measured" + where});
  }

  const Quantity& quantity_;
  const Limits& limits_;
  std::vector<Witness> witnesses_;
  std::set<uint64_t> sizes_;
  uint64_t judged_ = 0;
};

Result CheckQuantity(const Subject& subject, const Quantity& quantity) {
  const auto* measured = subject.evidence.Find<Measurements>();
  const Limits& limits = measured->*quantity.limits;
  LimitCheck check(quantity, limits);
  SampleTable samples(quantity.unit);
  const bool has_runs = std::ranges::any_of(
      measured->runs, [&](const PerftestRun& run) { return run.setup.Kind() == quantity.kind; });
  for (const PerftestRun& run : measured->runs) {
    const PerftestKind kind = run.setup.Kind();
    // A run that never got as far as its title may have been of either kind.
    const bool may_be_meant = kind == quantity.kind || kind == PerftestKind::kUnknown;
    // A limit on latency is for a collective's time only where no run is a latency test.
    if (!limits.empty() && (may_be_meant || (run.is_collective && !has_runs))) check.Add(run);
    if (kind == quantity.kind) samples.Add(run);
  }
  Result result =
      !limits.empty() ? std::move(check).Conclude()
      : has_runs
          ? Skipped(fmt::format("give {} or --baseline to judge the figures", quantity.option))
          : Skipped(fmt::format("no run measured {}", quantity.name));
  if (has_runs) {
    result.tables = {samples.Build()};
    AttachCurves(result, /*baseline=*/nullptr);
  }
  return result;
}

}  // namespace

Result CheckBandwidth(const Subject& subject) {
  return CheckQuantity(subject, {PerftestKind::kBandwidth, "bandwidth", kBandwidthUnit,
                                 "--min-gbps", &Measurements::min_gbps});
}

Result CheckLatency(const Subject& subject) {
  return CheckQuantity(subject, {PerftestKind::kLatency, "latency", kLatencyUnit, "--max-usec",
                                 &Measurements::max_usec});
}

}  // namespace ibverify
