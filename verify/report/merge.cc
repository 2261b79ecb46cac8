#include "verify/report/merge.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "src/fabric/input_error.h"
#include "verify/report/stored_results.h"

namespace ibverify {
namespace {

// Within a folder, a file's name is the same from one night to the next.
std::string OriginOf(const std::string& file, std::span<const std::string> paths) {
  if (paths.size() > 1 || file == paths.front()) return file;
  return std::filesystem::path(file).lexically_proximate(paths.front());
}

void Absorb(Report part, const std::string& origin, Report& whole) {
  const auto within = [&](const std::string& inner) {
    return inner.empty() ? origin : origin + ": " + inner;
  };
  // The counts of a merged report are those of its one run.
  if (!part.merged.empty()) part.provenance.fabric.reset();
  part.provenance.origin = origin;
  for (Provenance& run : part.merged) run.origin = within(run.origin);
  for (Entry& entry : part.entries) {
    entry.origin = within(entry.origin);
    whole.entries.push_back(std::move(entry));
  }
  for (const std::string& limit : part.scope) {
    if (std::ranges::count(whole.scope, limit) == 0) whole.scope.push_back(limit);
  }
  whole.merged.push_back(std::move(part.provenance));
  std::ranges::move(part.merged, std::back_inserter(whole.merged));
}

// Each run skips the areas that it has no evidence for. Saying so once is enough.
void DropRepeatedSkips(std::vector<Entry>& entries) {
  const auto has_evidence = [](const Entry& entry) {
    return entry.status != Status::kSkipped ||
           std::ranges::any_of(entry.tables,
                               [](const Table& table) { return !table.rows.empty(); });
  };
  std::set<std::pair<std::string, std::string>> live_areas;
  for (const Entry& entry : entries) {
    if (has_evidence(entry)) live_areas.emplace(entry.origin, AreaOf(entry.id));
  }
  const auto idle = [&](const Entry& entry) {
    return !live_areas.contains({entry.origin, std::string(AreaOf(entry.id))});
  };
  std::set<std::string> mentioned;
  for (const Entry& entry : entries) {
    if (!idle(entry)) mentioned.insert(entry.id);
  }
  std::erase_if(entries, [&](const Entry& entry) {
    return idle(entry) && !mentioned.insert(entry.id).second;
  });
}

// Brings those of one area, and in it those of one requirement, together.
void Group(std::vector<Entry>& entries) {
  std::map<std::string, size_t, std::less<>> first_seen;
  for (const Entry& entry : entries) {
    first_seen.emplace(AreaOf(entry.id), first_seen.size());
    first_seen.emplace(entry.id, first_seen.size());
  }
  std::ranges::stable_sort(entries, {}, [&](const Entry& entry) {
    return std::pair(first_seen.find(AreaOf(entry.id))->second, first_seen.at(entry.id));
  });
}

}  // namespace

Report MergeResults(std::span<const std::string> paths, const MergeOptions& options) {
  StoredResults stored = ReadStoredResults(paths, {.hash = options.hash});
  for (const std::string& path : paths) RefuseOldLogs(stored, path, options.most_age);
  Report whole{.provenance = {.sources = std::move(stored.sources)}};
  for (Report& part : stored.reports) {
    const std::string origin = OriginOf(part.provenance.name, paths);
    Absorb(std::move(part), origin, whole);
  }
  Group(whole.entries);  // While the skips still show the order of all requirements.
  DropRepeatedSkips(whole.entries);
  std::ranges::move(EntriesOf(stored.logs), std::back_inserter(whole.entries));
  for (const TestLog& log : stored.logs) whole.merged.push_back(log.provenance);
  if (whole.merged.empty()) {
    throw InputError(fmt::format("{}", fmt::join(paths, ", ")),
                     "no results file or test log is here");
  }
  if (whole.merged.size() == 1) whole.provenance.fabric = whole.merged.front().fabric;
  Group(whole.entries);
  return whole;
}

std::vector<Report> ReadHistory(std::span<const std::string> paths) {
  std::vector<Report> history = ReadStoredResults(paths).reports;
  std::ranges::stable_sort(history, {},
                           [](const Report& report) { return TimeOf(report.provenance); });
  return history;
}

}  // namespace ibverify
