#include "verify/report/html/trends.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "verify/report/html/charts.h"

namespace ibverify {
namespace {

constexpr size_t kMaxRuns = 30;

// One value for each run.
using Statuses = std::vector<std::optional<Status>>;
using Values = std::vector<double>;

struct Trend {
  Statuses statuses;
  std::map<std::string, Values> metrics;
};

std::map<std::string, Trend> TrendsOf(std::span<const Report* const> runs) {
  std::map<std::string, Trend> trends;
  for (size_t run = 0; run < runs.size(); ++run) {
    for (const Entry& entry : runs[run]->entries) {
      if (entry.status == Status::kSkipped) continue;
      Trend& trend = trends[Label(entry)];
      trend.statuses.resize(runs.size());
      trend.statuses[run] = Worse(trend.statuses[run].value_or(entry.status), entry.status);
      for (const Metric& metric : entry.metrics) {
        const std::string name =
            entry.origin.empty() ? metric.name : fmt::format("{} in {}", metric.name, entry.origin);
        trend.metrics.try_emplace(name, runs.size(), NAN).first->second[run] = metric.value;
      }
    }
  }
  return trends;
}

void AddStrip(Element cell, const Statuses& statuses, std::span<const Report* const> runs) {
  for (size_t run = 0; run < runs.size(); ++run) {
    const std::string_view status = Name(statuses[run].value_or(Status::kSkipped));
    const std::string time = TimeOf(runs[run]->provenance);
    cell.Add("i", status)
        .Set("title", fmt::format("{}: {}", time.empty() ? "this run" : time, status));
  }
}

void AddMetric(Element cell, const std::string& name, const Values& values) {
  Values known;
  std::ranges::copy_if(values, std::back_inserter(known),
                       [](double value) { return std::isfinite(value); });
  if (known.empty() || std::ranges::min(known) == std::ranges::max(known)) return;
  const Element line = cell.Add("div", "trend");
  DrawSparkline(line, values);
  line.Add("span", "", fmt::format("{} {} ", name, Figure(known.back())))
      .Add("span", "dim",
           fmt::format("({} to {})", Figure(std::ranges::min(known)),
                       Figure(std::ranges::max(known))));
}

}  // namespace

void AddTrends(Element section, const Report& report) {
  std::vector<const Report*> runs;
  for (const Report& run :
       std::span(report.history).last(std::min(report.history.size(), kMaxRuns - 1))) {
    runs.push_back(&run);
  }
  runs.push_back(&report);
  section.Add("p", "dim",
              fmt::format("{} since {}, with this one last.", Count(runs.size(), "run"),
                          TimeOf(runs.front()->provenance)));
  const Element table = section.Add("div", "card").Add("table", "trends");
  table.AddRow("th", {"Requirement", "Runs", "Metrics that moved"});
  Statuses verdicts;
  for (const Report* run : runs) verdicts.emplace_back(Fails(*run) ? Status::kFail : Status::kPass);
  const Element first = table.Add("tr");
  first.Add("td").Add("b", "", "Verdict");
  AddStrip(first.Add("td", "strip"), verdicts, runs);
  first.Add("td");
  for (const auto& [label, trend] : TrendsOf(runs)) {
    // Hundreds of unit test suites that always pass would bury the rest.
    if (AreaOf(label) == kTestArea && std::ranges::count(trend.statuses, Status::kFail) == 0)
      continue;
    const Element row = table.Add("tr");
    row.Add("td", "id", label);
    AddStrip(row.Add("td", "strip"), trend.statuses, runs);
    const Element cell = row.Add("td");
    for (const auto& [name, values] : trend.metrics) AddMetric(cell, name, values);
  }
}

}  // namespace ibverify
