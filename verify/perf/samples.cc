#include "verify/perf/samples.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "src/formats/input/scanner.h"

namespace ibverify {
namespace {

constexpr std::string_view kCurve = "curve: ";

// More digits than perftest prints would only make a baseline harder to review.
double Rounded(double value) {
  double scale = 1;
  while (value * scale < 1e6 && scale < 1e20) scale *= 10;
  return std::round(value * scale) / scale;
}

// By set-up, then by size.
std::map<std::string, std::map<uint64_t, double>> Means(const Table& samples) {
  std::map<std::string, std::map<uint64_t, double>> means;
  for (const Table::Row& row : samples.rows) {
    const std::optional<SampleLabel> label = SampleLabel::Parse(row.label);
    if (!label || row.values.empty()) continue;
    double logs = 0;
    for (const double value : row.values) logs += std::log(value);
    means[label->setup][label->bytes] =
        Rounded(std::exp(logs / static_cast<double>(row.values.size())));
  }
  return means;
}

}  // namespace

std::string SampleLabel::Text() const { return fmt::format("{} @ {} B", setup, bytes); }

std::optional<SampleLabel> SampleLabel::Parse(std::string_view text) {
  Scanner scan(text);
  std::string_view setup;
  uint64_t bytes = 0;
  if (!(scan.UntilLast("@", setup) && scan.Decimal(bytes) && scan.Take("B") && scan.AtEnd())) {
    return std::nullopt;
  }
  return SampleLabel{std::string(setup), bytes};
}

void SampleTable::Add(const PerftestRun& run) {
  if (run.Failed()) return;
  const std::string setup = run.setup.Label();
  Add(setup, run, &PerftestRow::precise_value);
  if (run.is_collective) Add(setup + ", in place", run, &PerftestRow::precise_in_place_value);
}

void SampleTable::Add(const std::string& setup, const PerftestRun& run,
                      double PerftestRow::*figure) {
  // A run may measure a size many times, but those are not independent: they make one sample.
  std::map<uint64_t, std::pair<double, int>> sums;
  for (const PerftestRow& row : run.rows) {
    if (!row.fault.empty() || row.*figure <= 0) continue;
    sums[row.bytes].first += row.*figure;
    ++sums[row.bytes].second;
  }
  auto& by_size = samples_[setup];
  for (const auto& [bytes, sum] : sums) by_size[bytes].push_back(Rounded(sum.first / sum.second));
}

Table SampleTable::Build() const {
  Table table{.name = std::string(kSamplesTable), .columns = {"set-up", unit_}};
  for (const auto& [setup, by_size] : samples_) {
    for (const auto& [bytes, values] : by_size)
      table.rows.push_back({SampleLabel{setup, bytes}.Text(), values});
  }
  return table;
}

const Table* FindSamples(const Result& result) {
  const auto found = std::ranges::find(result.tables, kSamplesTable, &Table::name);
  return found == result.tables.end() ? nullptr : &*found;
}

void AttachCurves(Result& result, const Table* baseline) {
  std::erase_if(result.tables, [](const Table& table) { return table.name.starts_with(kCurve); });
  const Table* samples = FindSamples(result);
  if (samples == nullptr || samples->columns.empty()) return;
  const std::string unit = samples->columns.back();
  auto before = Means(baseline == nullptr ? Table() : *baseline);
  for (const auto& [setup, means] : Means(*samples)) {
    const std::map<uint64_t, double>& old = before[setup];
    const bool has_baseline =
        std::ranges::all_of(means, [&](const auto& mean) { return old.contains(mean.first); });
    Table curve{.name = std::string(kCurve) + setup, .columns = {"bytes", unit + " now"}};
    if (has_baseline) curve.columns.push_back(unit + " baseline");
    for (const auto& [bytes, mean] : means) {
      curve.rows.push_back({std::to_string(bytes), {mean}});
      if (has_baseline) curve.rows.back().values.push_back(old.at(bytes));
    }
    result.tables.push_back(std::move(curve));
  }
}

}  // namespace ibverify
