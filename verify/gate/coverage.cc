#include "verify/gate/coverage.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "src/fabric/input_error.h"
#include "verify/check.h"
#include "verify/report/suggest.h"

namespace ibverify {
namespace {

using Filter = std::function<bool(const Entry&)>;

Filter Matching(const std::string& glob) {
  return [&glob](const Entry& entry) { return Selects({&glob, 1}, entry.id); };
}

// "route.reachable: no forwarding tables were given", once for each different reason.
std::string Reasons(const Report& report, const Filter& wanted) {
  std::vector<std::string> reasons;
  std::set<std::string_view> seen;
  for (const Entry& entry : report.entries) {
    if (wanted(entry) && !entry.checked() && seen.insert(entry.reason).second) {
      reasons.push_back(fmt::format("{}: {}", Label(entry), entry.reason));
    }
  }
  return fmt::format("{}", fmt::join(reasons, "; "));
}

void RequireMatch(const Report& report, std::string_view option, const std::string& glob) {
  if (std::ranges::any_of(report.entries, Matching(glob))) return;
  std::set<std::string_view> ids;
  for (const Entry& entry : report.entries) ids.insert(entry.id);
  // `check` runs only the requirements that --only selects.
  for (const Area& area : Areas()) {
    for (const Requirement& requirement : area.requirements) ids.insert(requirement.id);
  }
  ids.erase(glob);
  throw InputError(fmt::format("{} {} matches no requirement of this run{}", option, glob,
                               DidYouMean(glob, std::vector(ids.begin(), ids.end()))));
}

void RequireAny(const Report& report, const Filter& wanted, std::string_view lead) {
  const auto answers = [&](const Entry& entry) { return wanted(entry) && entry.checked(); };
  if (std::ranges::any_of(report.entries, answers)) return;
  throw InputError(fmt::format("{}nothing could be checked ({})", lead, Reasons(report, wanted)));
}

// The requirements of the areas whose formats the evidence was in; all, if there are none.
Filter AboutTheEvidence(const Report& report) {
  const auto was_read = [&](const Format& format) {
    return std::ranges::any_of(report.provenance.sources, [&](const SourceFile& source) {
      return source.used && source.format == format.name;
    });
  };
  std::set<std::string_view> ids;
  for (const Area& area : Areas()) {
    if (std::ranges::none_of(area.formats, was_read)) continue;
    for (const Requirement& requirement : area.requirements) ids.insert(requirement.id);
  }
  const Filter about = [ids](const Entry& entry) { return ids.contains(entry.id); };
  return std::ranges::any_of(report.entries, about) ? about : [](const Entry&) { return true; };
}

}  // namespace

void KeepSelected(std::span<const std::string> only, Report& report) {
  for (const std::string& glob : only) RequireMatch(report, "--only", glob);
  std::erase_if(report.entries, [&](const Entry& entry) { return !Selects(only, entry.id); });
}

void RequireCoverage(const Report& report, std::span<const std::string> only,
                     std::span<const std::string> required) {
  if (report.entries.empty()) throw InputError("nothing could be checked");
  for (const std::string& glob : required) {
    RequireMatch(report, "--require", glob);
    if (const std::string reasons = Reasons(report, Matching(glob)); !reasons.empty()) {
      throw InputError(fmt::format("--require {}: not checked ({})", glob, reasons));
    }
  }
  std::set<std::string> requests;
  for (const Entry& entry : report.entries) {
    requests.insert(entry.asked_by.begin(), entry.asked_by.end());
  }
  for (const std::string& request : requests) {
    const auto asked = [&](const Entry& entry) {
      return std::ranges::count(entry.asked_by, request) > 0;
    };
    RequireAny(report, asked, request + ": ");
  }
  for (const std::string& glob : only) {
    RequireAny(report, Matching(glob), fmt::format("--only {}: ", glob));
  }
  if (std::ranges::none_of(report.entries, &Entry::checked)) {
    RequireAny(report, AboutTheEvidence(report), "");
  }
}

}  // namespace ibverify
