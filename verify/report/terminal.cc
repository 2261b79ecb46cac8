#include "verify/report/terminal.h"

#include <fmt/color.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "verify/report/printable.h"

namespace ibverify {
namespace {

constexpr size_t kMaxSources = 8;
constexpr size_t kMaxSteps = 24;
constexpr int kMaxUnfoldedSkips = 3;

std::string Badge(Status status, bool colour) {
  constexpr std::array<std::string_view, 4> kWords{"pass", "FAIL", "WARN", "skip"};
  constexpr std::array kColours{fmt::terminal_color::green, fmt::terminal_color::red,
                                fmt::terminal_color::yellow, fmt::terminal_color::bright_black};
  return fmt::format(colour ? fmt::fg(kColours.at(Raw(status))) : fmt::text_style(), "{}",
                     kWords.at(Raw(status)));
}

void AddSources(const Provenance& run, std::string& out) {
  size_t used = 0;
  size_t unused = 0;
  size_t unrelated = 0;
  for (const SourceFile& source : run.sources) {
    if (source.used && ++used <= kMaxSources) {
      out += Printable(fmt::format("read  {} ({}{}{})", source.path, source.format,
                                   source.note.empty() ? "" : "; ", source.note)) +
             '\n';
    }
  }
  if (used > kMaxSources)
    out += fmt::format("      and {}\n", Count(used - kMaxSources, "more file"));
  for (const SourceFile& source : run.sources) {
    if (source.used) continue;
    if (source.format.empty()) {
      ++unrelated;
    } else if (++unused <= kMaxSources) {
      out += Printable(fmt::format("      not used: {} ({})", source.path,
                                   source.note.empty() ? source.format : source.note));
      out += '\n';
    }
  }
  if (unused > kMaxSources) {
    out += fmt::format("      not used: {}\n", Count(unused - kMaxSources, "more file"));
  }
  if (unrelated > 0)
    out += fmt::format("      passed over {}\n", Count(unrelated, "unrelated file"));
  if (run.fabric) out += fmt::format("      {}\n", Describe(*run.fabric));
  if (!run.rig.empty()) out += fmt::format("      on the {} rig\n", run.rig);
}

void AddWitness(const Witness& witness, const TerminalStyle& style, bool suggest,
                std::vector<std::string>& lines) {
  lines.push_back(witness.text);
  const size_t shown = std::min(witness.steps.size(), std::max(kMaxSteps, style.max_witnesses));
  for (size_t i = 0; i < shown; ++i) lines.push_back("  " + witness.steps[i]);
  if (shown < witness.steps.size()) {
    lines.push_back("  and " + Count(witness.steps.size() - shown, "more line"));
  }
  const std::string command = suggest ? TraceSuggestion(witness, style.evidence_paths) : "";
  if (!command.empty()) lines.push_back("see: " + command);
}

// The areas in which all is skipped, unless that is few enough to give each reason.
std::set<std::string_view> IdleAreas(const Report& report) {
  std::set<std::string_view> areas;
  for (const Entry& entry : report.entries) areas.insert(AreaOf(entry.id));
  for (const Entry& entry : report.entries) {
    if (entry.status != Status::kSkipped) areas.erase(AreaOf(entry.id));
  }
  const auto idle = [&](const Entry& entry) { return areas.contains(AreaOf(entry.id)); };
  if (std::ranges::count_if(report.entries, idle) <= kMaxUnfoldedSkips) areas.clear();
  return areas;
}

void AddEntries(const Report& report, const TerminalStyle& style, std::string& out) {
  const std::set<std::string_view> idle = IdleAreas(report);
  std::vector<std::string> idle_globs;
  uint64_t passing_suites = 0;
  std::vector<std::pair<std::string, const Entry*>> shown;
  size_t width = 0;
  for (const Entry& entry : report.entries) {
    const std::string_view area = AreaOf(entry.id);
    if (idle.contains(area)) {
      const std::string glob = Printable(area) + ".*";
      if (std::ranges::count(idle_globs, glob) == 0) idle_globs.push_back(glob);
    } else if (area == kTestArea && entry.status == Status::kPass) {
      ++passing_suites;
    } else {
      shown.emplace_back(entry.rig == report.provenance.rig ? Printable(entry.id) : Label(entry),
                         &entry);
      width = std::max(width, shown.back().first.size());
    }
  }
  const auto add = [&](Status status, std::string_view text) {
    out += fmt::format("{}  {}\n", Badge(status, style.colour), text);
  };
  for (const auto& [label, entry] : shown) {
    const std::string headline = Printable(Headline(*entry));
    add(entry->status,
        headline.empty() ? label : fmt::format("{:{}}   {}", label, width, headline));
    for (const std::string& line : Details(*entry, style)) out += fmt::format("      {}\n", line);
  }
  if (passing_suites > 0) add(Status::kPass, Count(passing_suites, "test suite"));
  if (!idle_globs.empty())
    add(Status::kSkipped, fmt::format("no evidence for {}", fmt::join(idle_globs, ", ")));
}

}  // namespace

std::vector<std::string> Details(const Entry& entry, const TerminalStyle& style) {
  std::vector<std::string> lines;
  for (const std::string& regression : entry.regressions)
    lines.push_back("baseline: " + regression);
  const size_t shown = std::min(entry.witnesses.size(), style.max_witnesses);
  // One example of the command is enough to make the others from.
  for (size_t i = 0; i < shown; ++i) AddWitness(entry.witnesses[i], style, i == 0, lines);
  if (const uint64_t more = entry.witnesses.size() - shown + entry.witnesses_left_out; more > 0) {
    lines.push_back(
        fmt::format("and {} (--max-witnesses shows them)", Count(more, "more finding")));
  }
  if (!entry.waived.empty()) {
    lines.push_back(
        fmt::format("{} waived by the baseline", Count(entry.waived.size(), "finding")));
  }
  if (!entry.advice.empty()) lines.push_back(entry.advice);
  if (!entry.origin.empty() && entry.status != Status::kPass)
    lines.push_back("from " + entry.origin);
  for (std::string& line : lines) line = Printable(line);
  return lines;
}

std::string RenderTerminal(const Report& report, const TerminalStyle& style) {
  std::string out;
  AddSources(report.provenance, out);
  if (!out.empty()) out += '\n';
  AddEntries(report, style, out);
  out += '\n';
  for (const std::string& note : report.notes) out += fmt::format("note  {}\n", Printable(note));
  const bool fails = Fails(report);
  if (fails) out += "note  `ibverify explain ID` says how to fix each failure\n";
  const auto emphasis =
      fmt::emphasis::bold | fmt::fg(fails ? fmt::terminal_color::red : fmt::terminal_color::green);
  out += fmt::format(style.colour ? emphasis : fmt::text_style(), "{}", fails ? "FAIL" : "PASS");
  return out + fmt::format("  {}\n", Printable(VerdictText(report)));
}

}  // namespace ibverify
