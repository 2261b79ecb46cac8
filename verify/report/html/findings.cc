#include "verify/report/html/findings.h"

#include <algorithm>

#include "verify/perf/samples.h"
#include "verify/report/html/charts.h"
#include "verify/report/html/requirements.h"

namespace ibverify {
namespace {

constexpr size_t kMaxRows = 200;
constexpr std::array kHistograms{"link load", "congestion"};
constexpr std::string_view kCurvePrefix = "curve: ";

Element AddWitness(Element list, const Witness& witness, const TerminalStyle& style) {
  const Element item = list.Add("li", "", witness.text);
  if (!witness.steps.empty()) {
    const Element steps = item.Add("pre", "steps");
    for (const std::string& step : witness.steps) steps.Line(step);
  }
  const std::string command = TraceSuggestion(witness, style.evidence_paths);
  if (!command.empty()) item.Add("code", "command", command);
  return item;
}

void AddWitnesses(Element card, const Entry& entry, const TerminalStyle& style) {
  const size_t shown = std::min(entry.witnesses.size(), style.max_witnesses);
  if (shown > 0) {
    Element list = card.Add("ul");
    for (size_t i = 0; i < shown; ++i) {
      if (i == kTerminalWitnesses)
        list = card.Add("details").WithSummary(Count(shown - i, "more finding")).Add("ul");
      AddWitness(list, entry.witnesses[i], style);
    }
  }
  if (const uint64_t more = entry.witnesses.size() - shown + entry.witnesses_left_out; more > 0) {
    card.Add("p", "dim",
             fmt::format("Not listed: {} (--max-witnesses shows them).", Count(more, "finding")));
  }
}

void AddWaived(Element card, const Entry& entry, const TerminalStyle& style) {
  if (entry.waived.empty()) return;
  const Element list =
      card.Add("details")
          .WithSummary(Count(entry.waived.size(), "finding") + " waived by the baseline")
          .Add("ul");
  for (size_t i = 0; i < std::min(entry.waived.size(), style.max_witnesses); ++i) {
    const Waived& waived = entry.waived[i];
    const std::string until = waived.expires.empty() ? "" : " until " + waived.expires;
    AddWitness(list, waived.witness, style)
        .Add("div", "dim", fmt::format("Waived{}: {}", until, waived.reason));
  }
}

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

void AddBadge(Element parent, Status status) {
  parent.Add("span", fmt::format("badge {}", Name(status)), Name(status));
}

Element AddFindings(Element section, const Entry& entry, const TerminalStyle& style) {
  const Element card = section.Add("article", fmt::format("card finding {}", Name(entry.status)));
  const Element heading = card.Add("h3");
  AddBadge(heading, entry.status);
  heading.Add("span", "id", Label(entry));
  heading.Add("span", "", Headline(entry));
  if (!entry.origin.empty()) card.Add("p", "dim", "From " + entry.origin);
  for (const std::string& regression : entry.regressions)
    card.Add("p").Add("b", "", "Against the baseline: " + regression);
  AddWitnesses(card, entry, style);
  AddWaived(card, entry, style);
  if (!entry.advice.empty()) card.Add("p", "", entry.advice);
  if (!RequirementSection(entry.id).empty()) {
    card.Add("p").Add("a", "", "What this means, and how to fix it").Set("href", "#" + entry.id);
  }
  return card;
}

bool HasFigures(const Entry& entry) { return std::ranges::any_of(entry.tables, IsShown); }

void AddFigures(Element grid, const Entry& entry) {
  for (const Table& table : entry.tables) {
    if (!IsShown(table)) continue;
    const bool curve = table.name.starts_with(kCurvePrefix);
    const bool chart = curve || std::ranges::count(kHistograms, table.name) > 0;
    const Element card = grid.Add("figure", chart ? "card" : "card wide");
    card.Add("h3", "", table.name.substr(curve ? kCurvePrefix.size() : 0));
    card.Add("p", "dim", Label(entry) + (entry.origin.empty() ? "" : " in " + entry.origin));
    if (curve) {
      DrawCurves(card, table);
    } else if (chart) {
      DrawHistogram(card, table);
    } else {
      AddPlainTable(card, table);
    }
  }
}

}  // namespace ibverify
