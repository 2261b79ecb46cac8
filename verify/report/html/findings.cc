#include "verify/report/html/findings.h"

#include <algorithm>

#include "verify/report/reference/requirements.h"

namespace ibverify {
namespace {

Element AddWitness(Element list, const Witness& witness, const PlacedFindings& placed,
                   const TerminalStyle& style) {
  const Element item = list.Add("li", "", witness.text);
  if (const std::optional index = placed.IndexOf(witness)) {
    item.Set("data-finding", std::to_string(*index));
  }
  if (!witness.steps.empty()) {
    const Element steps = item.Add("pre", "steps");
    for (const std::string& step : witness.steps) steps.Line(step);
  }
  const std::string command = TraceSuggestion(witness, style.evidence_paths);
  if (!command.empty()) item.Add("code", "command", command);
  return item;
}

void AddWitnesses(Element card, const Entry& entry, const PlacedFindings& placed,
                  const TerminalStyle& style) {
  const size_t shown = std::min(entry.witnesses.size(), style.max_witnesses);
  if (shown > 0) {
    Element list = card.Add("ul");
    for (size_t i = 0; i < shown; ++i) {
      if (i == kTerminalWitnesses)
        list = card.Add("details").WithSummary(Count(shown - i, "more finding")).Add("ul");
      AddWitness(list, entry.witnesses[i], placed, style);
    }
  }
  if (const uint64_t more = entry.witnesses.size() - shown + entry.witnesses_left_out; more > 0) {
    card.Add("p", "dim",
             fmt::format("Not listed: {} (--max-witnesses shows them).", Count(more, "finding")));
  }
}

void AddWaived(Element card, const Entry& entry, const PlacedFindings& placed,
               const TerminalStyle& style) {
  if (entry.waived.empty()) return;
  const Element list =
      card.Add("details")
          .WithSummary(Count(entry.waived.size(), "finding") + " waived by the baseline")
          .Add("ul");
  for (size_t i = 0; i < std::min(entry.waived.size(), style.max_witnesses); ++i) {
    const Waived& waived = entry.waived[i];
    const std::string until = waived.expires.empty() ? "" : " until " + waived.expires;
    AddWitness(list, waived.witness, placed, style)
        .Add("div", "dim", fmt::format("Waived{}: {}", until, waived.reason));
  }
}

}  // namespace

void AddBadge(Element parent, Status status) {
  parent.Add("span", fmt::format("badge {}", Name(status)), Name(status));
}

Element AddFindings(Element section, const Entry& entry, const PlacedFindings& placed,
                    const TerminalStyle& style) {
  const Element card = section.Add("article", fmt::format("card finding {}", Name(entry.status)));
  const Element heading = card.Add("h3");
  AddBadge(heading, entry.status);
  heading.Add("span", "id", Label(entry));
  heading.Add("span", "", Headline(entry));
  if (!entry.origin.empty()) card.Add("p", "dim", "From " + entry.origin);
  for (const std::string& regression : entry.regressions)
    card.Add("p").Add("b", "", "Against the baseline: " + regression);
  AddWitnesses(card, entry, placed, style);
  AddWaived(card, entry, placed, style);
  if (!entry.advice.empty()) card.Add("p", "", entry.advice);
  if (!RequirementSection(entry.id).empty()) {
    card.Add("p").Add("a", "", "What this means, and how to fix it").Set("href", "#" + entry.id);
  }
  return card;
}

}  // namespace ibverify
