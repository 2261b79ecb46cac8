#include "verify/report/html/figures.h"

#include <algorithm>

#include "verify/perf/samples.h"
#include "verify/report/html/charts.h"

namespace ibverify {
namespace {

constexpr size_t kMaxRows = 200;
constexpr std::string_view kCurvePrefix = "curve: ";
constexpr std::string_view kTimelinePrefix = "timeline: ";

bool IsShown(const Table& table) { return table.name != kSamplesTable && !table.rows.empty(); }

void AddPlainTable(Element card, const Table& table) {
  const Element grid = card.Add("div", "scroll").Add("table", "figures");
  const Element headings = grid.Add("tr");
  for (const std::string& column : table.columns) headings.Add("th", "", column);
  for (size_t i = 0; i < std::min(table.rows.size(), kMaxRows); ++i) {
    const Element row = grid.Add("tr");
    row.Add("td", "", table.rows[i].label);
    for (const double value : table.rows[i].values) row.Add("td", "", Figure(value));
  }
  if (table.rows.size() > kMaxRows) {
    card.Add("p", "dim",
             fmt::format("And {}, which --json lists.",
                         Count(table.rows.size() - kMaxRows, "more row")));
  }
}

}  // namespace

bool HasFigures(const Entry& entry) { return std::ranges::any_of(entry.tables, IsShown); }

void AddFigures(Element grid, const Entry& entry) {
  for (const Table& table : entry.tables) {
    if (!IsShown(table)) continue;
    const auto card = [&](std::string_view css_class, std::string_view title) {
      const Element figure = grid.Add("figure", css_class);
      figure.Add("h3", "", title);
      figure.Add("p", "dim", Label(entry) + (entry.origin.empty() ? "" : " in " + entry.origin));
      return figure;
    };
    const std::string_view name = table.name;
    if (name.starts_with(kCurvePrefix)) {
      DrawCurves(card("card", name.substr(kCurvePrefix.size())), table);
    } else if (name.starts_with(kTimelinePrefix)) {
      DrawTimeline(card("card wide", name.substr(kTimelinePrefix.size())), table);
    } else if (name == "link load" || name == "congestion") {
      DrawHistogram(card("card", name), table);
    } else {
      AddPlainTable(card(table.columns.size() > 2 ? "card wide" : "card", name), table);
    }
  }
}

}  // namespace ibverify
