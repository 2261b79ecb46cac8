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
      out += Printable(fmt::format("read  {} ({})", source.path, source.format)) + '\n';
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

  std::set<std::string_view> live_areas;
  for (const Entry& entry : report.entries) {
    if (entry.status != Status::kSkipped) live_areas.insert(AreaOf(entry.id));
  }
  size_t width = 0;
  for (const Entry& entry : report.entries) {
    if (live_areas.contains(AreaOf(entry.id))) width = std::max(width, Label(entry).size());
  }
  std::vector<std::string> idle_areas;
  for (const Entry& entry : report.entries) {
    if (!live_areas.contains(AreaOf(entry.id))) {
      const std::string glob = Printable(AreaOf(entry.id)) + ".*";
      if (std::ranges::count(idle_areas, glob) == 0) idle_areas.push_back(glob);
      continue;
    }
    const std::string headline = Printable(Headline(entry));
    out += fmt::format("{}  {:{}}{}\n", Badge(entry.status, style.colour), Label(entry),
                       headline.empty() ? 1 : width + 3, headline);
    for (const std::string& line : Details(entry, style)) out += fmt::format("      {}\n", line);
  }
  if (!idle_areas.empty()) {
    out += fmt::format("{}  no evidence for {}\n", Badge(Status::kSkipped, style.colour),
                       fmt::join(idle_areas, ", "));
  }

  out += '\n';
  for (const std::string& note : report.notes) out += fmt::format("note  {}\n", Printable(note));
  const bool fails = Fails(report);
  const auto emphasis =
      fmt::emphasis::bold | fmt::fg(fails ? fmt::terminal_color::red : fmt::terminal_color::green);
  out += fmt::format(style.colour ? emphasis : fmt::text_style(), "{}", fails ? "FAIL" : "PASS");
  return out + fmt::format("  {}\n", Printable(VerdictText(report)));
}

}  // namespace ibverify
