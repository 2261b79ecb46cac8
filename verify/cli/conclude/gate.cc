#include "verify/cli/conclude/gate.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "src/fabric/input_error.h"
#include "src/formats/input/scanner.h"
#include "src/formats/input/whole_text.h"
#include "verify/check.h"
#include "verify/report/baseline_file.h"
#include "verify/report/printable.h"

namespace ibverify {
namespace {

Baseline ReadBaseline(const std::string& path) { return ParseBaseline(path, WholeText(path)); }

// Removes the parts that --only leaves out, and returns them.
Baseline TakeUnselected(const Arguments& arguments, Baseline& baseline) {
  const auto take = [&](auto& parts) {
    const auto selected = [&](const auto& part) {
      return Selects(arguments.All("--only"), part.target.id);
    };
    auto rest = parts;
    std::erase_if(rest, selected);
    std::erase_if(parts, std::not_fn(selected));
    return rest;
  };
  return {take(baseline.requirements), take(baseline.waivers)};
}

// Whether the requirement is of an area whose evidence was given.
bool HasEvidenceFor(const Report& report, const Entry& entry) {
  const auto given = [&](const Format& format) {
    return std::ranges::any_of(report.provenance.sources, [&](const SourceFile& source) {
      return source.used && source.format == format.name;
    });
  };
  return std::ranges::any_of(Areas(), [&](const Area& area) {
    return std::ranges::count(area.requirements, entry.id, &Requirement::id) != 0 &&
           std::ranges::any_of(area.formats, given);
  });
}

void RequireAnythingChecked(const Report& report) {
  if (std::ranges::any_of(report.entries, &Entry::checked)) return;
  if (report.entries.empty()) throw InputError("nothing could be checked");
  std::vector<std::string> reasons;
  std::set<std::string_view> seen;
  const auto add = [&](const Entry& entry) {
    if (seen.insert(entry.reason).second) reasons.push_back(entry.id + ": " + entry.reason);
  };
  for (const Entry& entry : report.entries) {
    if (HasEvidenceFor(report, entry)) add(entry);
  }
  if (reasons.empty()) add(report.entries.front());
  throw InputError(fmt::format("nothing could be checked ({})", fmt::join(reasons, "; ")));
}

// Returns what it accepted from `report`. The file also keeps what --only leaves out.
Baseline WriteBaseline(const std::string& path, const Arguments& arguments, const Report& report,
                       Baseline earlier, Outputs& outputs) {
  const std::string reason =
      Printable(arguments.Text("--waiver-reason").value_or("Known when the baseline was written"));
  if (Trim(reason).empty()) throw InputError("--waiver-reason is empty");
  const std::string expires = arguments.Text("--waiver-expires").value_or("");
  if (arguments.Has("--waiver-expires") && !IsDate(expires)) {
    throw InputError("--waiver-expires takes a date, as YYYY-MM-DD");
  }
  if (std::filesystem::is_regular_file(path) && !std::filesystem::is_empty(path)) {
    earlier = ReadBaseline(path);
  }
  Baseline whole = TakeUnselected(arguments, earlier);
  Baseline accepted = Accept(report, earlier, reason, expires);
  std::ranges::copy(accepted.requirements, std::back_inserter(whole.requirements));
  std::ranges::copy(accepted.waivers, std::back_inserter(whole.waivers));
  std::ranges::stable_sort(whole.requirements, {}, &Accepted::target);
  std::ranges::stable_sort(whole.waivers, {}, &Waiver::target);
  outputs.Write(path, RenderBaseline(whole));
  return accepted;
}

}  // namespace

std::vector<Option> BaselineOptions() {
  return {
      {.name = "--baseline",
       .value = "FILE",
       .help = "Fail on what is worse than this baseline, and let its waived findings through"},
      {.name = "--write-baseline",
       .value = "FILE",
       .help = "Accept today's findings, and write them as a baseline",
       .writes = Writes::kBaseline},
      {.name = "--waiver-reason",
       .value = "TEXT",
       .help = "The reason on the new waivers of --write-baseline"},
      {.name = "--waiver-expires",
       .value = "DATE",
       .help = "The last day of those waivers, as YYYY-MM-DD"},
  };
}

void Gate(const Arguments& arguments, Report& report, Outputs& outputs) {
  const std::optional old_path = arguments.Text("--baseline");
  const std::optional new_path = arguments.Text("--write-baseline");
  if (!new_path && (arguments.Has("--waiver-reason") || arguments.Has("--waiver-expires"))) {
    throw InputError("--waiver-reason and --waiver-expires go with --write-baseline");
  }
  Baseline baseline = old_path ? ReadBaseline(*old_path) : Baseline();
  // A baseline records the measurements, not what the gate made of them.
  const Report ungated = new_path ? report : Report();
  if (old_path) CompareSamples(baseline, report);
  RequireAnythingChecked(report);
  if (new_path) {
    Baseline accepted = WriteBaseline(*new_path, arguments, ungated, baseline, outputs);
    report.notes.push_back(fmt::format("wrote {}, accepting {} and {}", *new_path,
                                       Count(accepted.requirements.size(), "requirement"),
                                       Count(accepted.waivers.size(), "finding")));
    // Samples are there for a later run: this one has nothing to compare them with.
    std::erase_if(accepted.requirements,
                  [](const Accepted& each) { return each.samples.has_value(); });
    if (!old_path) baseline = std::move(accepted);
  }
  if (!old_path && !new_path) return;
  if (old_path) report.provenance.labels["baseline"] = *old_path;
  if (const size_t left = TakeUnselected(arguments, baseline).requirements.size(); left > 0) {
    report.notes.push_back(
        fmt::format("--only leaves out {} of the baseline", Count(left, "requirement")));
  }
  ApplyBaseline(baseline, fmt::format("{:%F}", fmt::gmtime(std::time(nullptr))), report);
}

}  // namespace ibverify
