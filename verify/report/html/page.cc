#include "verify/report/html/page.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "verify/report/html/embedded.h"
#include "verify/report/html/fabric_section.h"
#include "verify/report/html/figures.h"
#include "verify/report/html/findings.h"
#include "verify/report/html/provenance.h"
#include "verify/report/html/trends.h"
#include "verify/report/reference/requirements.h"

namespace ibverify {
namespace {

constexpr std::string_view kPage = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src {script_hash}">
<meta name="viewport" content="width=device-width, initial-scale=1">
{title}
<style>
{style}</style></head>
<body>{body}
{scripts}</body></html>
)";

// A requirement that only measures may pass and still name its worst cases.
bool HasFindings(const Entry& entry) {
  return entry.status == Status::kFail || entry.status == Status::kWarn || !entry.witnesses.empty();
}

std::string Html(const pugi::xml_document& document) {
  return Serialised(document, pugi::format_raw | pugi::format_no_declaration |
                                  pugi::format_no_empty_element_tags);
}

class Page {
 public:
  Page(Element body, const Report& report)
      : report_(report),
        header_(body.Add("header")),
        nav_(body.Add("nav")),
        main_(body.Add("main")) {
    for (const Entry& entry : report.entries) {
      if (entry.status == Status::kSkipped) continue;
      rigs_.insert(entry.rig);
      auto& entries = by_id_[entry.id];
      if (entries.empty()) ids_.push_back(entry.id);
      entries.push_back(&entry);
    }
  }

  Element Section(std::string_view anchor, std::string_view title) {
    nav_.Add("a", "", title).Set("href", fmt::format("#{}", anchor));
    const Element section = main_.Add("section").Set("id", anchor);
    section.Add("h2", "", title);
    return section;
  }

  void AddVerdict(const std::string& fabric_name) {
    const bool fails = Fails(report_);
    header_.Set("class", fails ? "fail" : "pass");
    header_.Add("div", "verdict", fails ? "FAIL" : "PASS");
    const Element text = header_.Add("div");
    const std::string date = DateOf(report_);
    if (!fabric_name.empty() || !date.empty()) {
      const Element subject = text.Add("p", "subject");
      if (!fabric_name.empty()) subject.Add("b", "", fabric_name);
      if (!date.empty()) subject.Add("span", "", date);
    }
    text.Add("h1", "", VerdictText(report_));
    std::vector<std::string> facts{"ibverify " + report_.provenance.command};
    if (report_.provenance.fabric) facts.push_back(Describe(*report_.provenance.fabric));
    for (const std::string& rig : rigs_) {
      if (!rig.empty()) facts.emplace_back(RigNature(rig));
    }
    text.Add("p", "dim", fmt::format("{}", fmt::join(facts, " · ")));
    for (const std::string& note : report_.notes) text.Add("p", "dim", "Note: " + note);
  }

  void AddAllFindings(const PlacedFindings& placed, const TerminalStyle& style) {
    if (std::ranges::none_of(report_.entries, HasFindings)) return;
    const Element section = Section("findings", "Findings");
    for (const Status status : kStatuses) {
      for (const Entry& entry : report_.entries) {
        if (entry.status != status || !HasFindings(entry)) continue;
        AddFindings(section, entry, placed, style).Set("id", AnchorOf(report_, entry));
      }
    }
  }

  void AddMatrix() {
    const Element card = Section("matrix", "Requirements").Add("div", "card");
    std::vector<std::string_view> requirements;
    std::vector<std::string_view> quiet_suites;
    for (const std::string_view id : ids_) {
      const bool quiet =
          AreaOf(id) == kTestArea &&
          std::ranges::count(by_id_[id], Status::kPass, &Entry::status) == std::ssize(by_id_[id]);
      (quiet ? quiet_suites : requirements).push_back(id);
    }
    if (!requirements.empty()) AddMatrix(card, requirements);
    if (quiet_suites.empty()) return;
    AddMatrix(card.Add("details").WithSummary(Count(quiet_suites.size(), "test suite") +
                                              " passed, naming no requirement"),
              quiet_suites);
  }

  void AddNotChecked() {
    std::vector<std::pair<std::string, std::vector<std::string>>> by_reason;
    for (const Entry& entry : report_.entries) {
      if (entry.checked()) continue;
      auto group =
          std::ranges::find(by_reason, entry.reason, &decltype(by_reason)::value_type::first);
      if (group == by_reason.end()) group = by_reason.insert(group, {entry.reason, {}});
      group->second.push_back(Label(entry) + (entry.origin.empty() || !by_id_.contains(entry.id)
                                                  ? ""
                                                  : " in " + entry.origin));
    }
    if (by_reason.empty()) return;
    const Element table =
        Section("skipped", "Not checked").Add("div", "card").Add("table", "skips");
    table.AddRow("th", {"Requirement", "Why not"});
    for (const auto& [reason, labels] : by_reason) {
      const Element row = table.Add("tr");
      const Element cell = row.Add("td", "id");
      for (const std::string& label : labels) cell.Add("div", "", label);
      row.Add("td", "", reason);
    }
  }

  void AddAllFigures() {
    if (std::ranges::none_of(report_.entries, HasFigures)) return;
    const Element grid = Section("figures", "Figures").Add("div", "grid");
    for (const Entry& entry : report_.entries) AddFigures(grid, entry);
  }

  void AddReference() {
    const auto documented = [](std::string_view id) { return !RequirementSection(id).empty(); };
    if (std::ranges::none_of(ids_, documented)) return;
    const Element section = Section("reference", "Reference");
    section.Add("p", "dim",
                fmt::format("The requirements that were checked, from {}.", kRequirementsPage));
    const Element card = section.Add("div", "card");
    for (const std::string_view id : ids_) {
      if (!documented(id)) continue;
      const Element details = card.Add("details", "reference").WithSummary(id);
      if (std::ranges::any_of(by_id_[id], [](const Entry* entry) { return HasFindings(*entry); }))
        details.Set("open", "");
      details.Add("div").Set("id", id).Trusted(RequirementHtml(id));
    }
  }

 private:
  void AddOutcome(Element cell, const Entry& entry) const {
    const Element outcome = cell.Add("div", "outcome");
    AddBadge(
        HasFindings(entry) ? outcome.Add("a").Set("href", "#" + AnchorOf(report_, entry)) : outcome,
        entry.status);
    const Element text = outcome.Add("div", "", Headline(entry));
    std::vector<std::string> facts;
    for (const Metric& metric : entry.metrics)
      facts.push_back(metric.name + " " + Figure(metric.value));
    if (!entry.origin.empty()) facts.push_back(entry.origin);
    if (!facts.empty()) text.Add("div", "dim", fmt::format("{}", fmt::join(facts, " · ")));
  }

  void AddMatrix(Element parent, const std::vector<std::string_view>& ids) {
    std::set<std::string_view> rigs;
    for (const std::string_view id : ids) {
      for (const Entry* entry : by_id_[id]) rigs.insert(entry->rig);
    }
    const Element table = parent.Add("div", "scroll tall").Add("table", "matrix");
    const Element headings = table.Add("tr");
    headings.Add("th", "", "Requirement");
    for (const std::string_view rig : rigs) {
      const std::string_view unnamed = rigs.size() == 1 ? "Result" : "No rig stated";
      headings.Add("th", "",
                   rig.empty() ? std::string(unnamed) : fmt::format("{}: {}", rig, RigNature(rig)));
    }
    for (const std::string_view id : ids) {
      const Element row = table.Add("tr");
      const Element name = row.Add("td", "id");
      (RequirementSection(id).empty() ? name : name.Add("a").Set("href", fmt::format("#{}", id)))
          .Text(id);
      for (const std::string_view rig : rigs) {
        const Element cell = row.Add("td");
        for (const Entry* entry : by_id_[id]) {
          if (entry->rig == rig) AddOutcome(cell, *entry);
        }
      }
    }
  }

  const Report& report_;
  const Element header_;
  const Element nav_;
  const Element main_;
  // Of the entries that were not skipped.
  std::set<std::string> rigs_;
  std::vector<std::string_view> ids_;
  std::map<std::string_view, std::vector<const Entry*>> by_id_;
};

}  // namespace

std::string RenderHtml(const Report& report, const Fabric* fabric, const TerminalStyle& style) {
  const std::string name = FabricName(report, style.evidence_paths);
  const bool drawn = fabric != nullptr && fabric->topology.switch_count() > 0;
  const PlacedFindings placed = drawn ? PlacedFindings(fabric->topology, report) : PlacedFindings();
  pugi::xml_document body;
  Page page(Element{body}, report);
  page.AddVerdict(name);
  const std::string scripts =
      drawn ? AddFabric(page.Section("fabric", "Fabric"), *fabric, report, placed) : "";
  page.AddAllFindings(placed, style);
  page.AddMatrix();
  page.AddNotChecked();
  page.AddAllFigures();
  if (!report.history.empty()) AddTrends(page.Section("trends", "Trends"), report);
  AddProvenance(page.Section("provenance", "Provenance"), report);
  page.AddReference();

  pugi::xml_document title;
  Element(title).Add("title", "",
                     fmt::format("{}: ibverify report{}", Fails(report) ? "FAIL" : "PASS",
                                 name.empty() ? "" : " on " + name));
  return fmt::format(kPage, fmt::arg("script_hash", drawn ? ScriptHashSource() : "'none'"),
                     fmt::arg("title", Html(title)), fmt::arg("style", kStyleSheet),
                     fmt::arg("body", Html(body)), fmt::arg("scripts", scripts));
}

}  // namespace ibverify
