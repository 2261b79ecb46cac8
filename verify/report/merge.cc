#include "verify/report/merge.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "src/formats/input/whole_text.h"
#include "verify/report/json.h"
#include "verify/report/junit.h"

namespace ibverify {
namespace {

std::string_view Stripped(std::string_view text) {
  return text.substr(std::ranges::find_if_not(text, absl::ascii_isspace) - text.begin());
}

bool Holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool StartsResults(std::string_view text) {
  // A tool that reorders the members may put any of these first.
  constexpr std::array kMembers{"\"schema\"", "\"verdict\"", "\"sources\"", "\"witnesses\""};
  return Stripped(text).starts_with('{') &&
         std::ranges::any_of(kMembers, [&](const char* member) { return Holds(text, member); });
}

bool StartsTestLog(std::string_view text) {
  return Stripped(text).starts_with('<') && Holds(text, "<testsuite");
}

// Any file cut before it can be recognised, such as what `--json - >FILE` leaves
// when its command fails, is shorter than this.
bool IsStump(const SourceFile& source) {
  constexpr uintmax_t kShortest = 64;
  std::error_code in_an_archive;
  return !source.used && (source.path.ends_with(".json") || source.path.ends_with(".xml")) &&
         (source.note == "empty" ||
          std::filesystem::file_size(source.path, in_an_archive) < kShortest);
}

void ReadResults(LineReader& lines, Documents& documents) {
  Report report = ParseJson(lines.name(), WholeText(lines));
  report.provenance.name = lines.name();
  documents.Add(std::move(report));
}

void ReadTestLog(LineReader& lines, Documents& documents) {
  documents.Add(ParseJunit(lines.name(), WholeText(lines)));
}

// Within a folder, a file's name is the same from one night to the next.
std::string OriginOf(const std::string& file, std::span<const std::string> paths) {
  if (paths.size() > 1 || file == paths.front()) return file;
  return std::filesystem::path(file).lexically_proximate(paths.front());
}

void Absorb(Report part, const std::string& origin, Report& whole) {
  for (Entry& entry : part.entries) {
    entry.origin = entry.origin.empty() ? origin : origin + ": " + entry.origin;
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

const std::vector<Format>& ResultFormats() {
  // Only at the start of a file: a test's output may quote either.
  static const std::vector<Format> kFormats{
      {.name = "ibverify results", .starts = StartsResults, .read = ReadResults, .binary = true},
      {.name = "JUnit XML",
       .starts = StartsTestLog,
       .read = ReadTestLog,
       .binary = true,
       .file_names = {"test.xml"}}};
  return kFormats;
}

Report MergeResults(std::span<const std::string> paths, const ReadOptions& options) {
  Reading reading = ReadDocuments(paths, ResultFormats(), options);
  for (const SourceFile& source : reading.sources) {
    if (IsStump(source)) throw InputError(source.path, "is empty or cut short");
  }
  Report whole{.provenance = {.sources = std::move(reading.sources)}};
  for (Report& part : reading.documents.Take<Report>()) {
    const std::string origin = OriginOf(part.provenance.name, paths);
    Absorb(std::move(part), origin, whole);
  }
  Group(whole.entries);  // While the skips still show the order of all requirements.
  DropRepeatedSkips(whole.entries);
  const std::vector<TestLog> logs = reading.documents.Take<TestLog>();
  std::ranges::move(EntriesOf(logs), std::back_inserter(whole.entries));
  for (const TestLog& log : logs) whole.merged.push_back(log.provenance);
  if (whole.merged.empty()) {
    throw InputError(fmt::format("{}", fmt::join(paths, ", ")),
                     "no results file or test log is here");
  }
  if (whole.merged.size() == 1) whole.provenance.fabric = whole.merged.front().fabric;
  Group(whole.entries);
  return whole;
}

std::vector<Report> ReadHistory(std::span<const std::string> paths) {
  std::vector<Report> history = ReadDocuments(paths, ResultFormats()).documents.Take<Report>();
  std::ranges::stable_sort(history, {},
                           [](const Report& report) { return TimeOf(report.provenance); });
  return history;
}

}  // namespace ibverify
