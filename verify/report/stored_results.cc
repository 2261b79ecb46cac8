#include "verify/report/stored_results.h"

#include <absl/strings/ascii.h>
#include <fmt/chrono.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "src/formats/input/whole_text.h"
#include "verify/report/json.h"

namespace ibverify {
namespace {

namespace fs = std::filesystem;

// A file that was read only to make sure that it is no damaged results file.
struct Unrelated {
  std::string file;
};

// Bazel's record that a test program failed, whatever its log says.
struct FailedProgram {
  std::string file;
};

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

// Below a prompt or a warning, only what is written as we and test runners write it counts.
bool StartsResultsBelowText(std::string_view text) {
  return text.starts_with('{') && Stripped(text.substr(1)).starts_with("\"schema\"") &&
         Holds(text, "\"verdict\"");
}

bool StartsTestLogBelowText(std::string_view text) {
  return (text.starts_with("<?xml") || text.starts_with("<testsuite")) && StartsTestLog(text);
}

// The rest of the file, at its own line numbers.
std::string RestOf(LineReader& lines) {
  const std::string above(lines.line_number(), '\n');
  return above + WholeText(lines);
}

void ReadResults(LineReader& lines, Documents& documents) {
  Report report = ParseJson(lines.name(), RestOf(lines));
  report.provenance.name = lines.name();
  documents.Add(std::move(report));
}

void ReadTestLog(LineReader& lines, Documents& documents) {
  documents.Add(ParseJunit(lines.name(), RestOf(lines)));
}

// A test's output may quote results that are not its own.
template <void (*read)(LineReader&, Documents&)>
void ReadUnlessQuoted(LineReader& lines, Documents& documents) {
  if (!lines.name().ends_with(".log")) return read(lines, documents);
  documents.Add(Unrelated{lines.name()});
}

// What `--json - >FILE` leaves when its command fails is empty, or an error message.
template <bool (*is_well_formed)(std::string_view)>
void ReadOther(LineReader& lines, Documents& documents) {
  if (!is_well_formed(WholeText(lines))) {
    throw InputError(lines.name(), "is empty, cut short or damaged, and may have held results");
  }
  documents.Add(Unrelated{lines.name()});
}

// TestResultData, a protocol buffer, starts with two flags: `cachable` and `test_passed`.
void ReadBazelStatus(LineReader& lines, Documents& documents) {
  constexpr std::string_view kNotPassed("\x10\x00", 2);
  const std::string_view head = lines.input().Peek(4);
  if (head.starts_with('\x08') && head.size() >= 4 && head.substr(2, 2) == kNotPassed) {
    documents.Add(FailedProgram{lines.name()});
  } else {
    documents.Add(Unrelated{lines.name()});
  }
}

bool Never(std::string_view) { return false; }

// A leak, a crash in a destructor or a time-out comes after the log is written.
void AddFailedProgram(const FailedProgram& program, std::vector<TestLog>& logs) {
  const fs::path folder = fs::path(program.file).parent_path();
  for (const TestLog& log : logs) {
    if (fs::path(log.provenance.name).parent_path() == folder &&
        std::ranges::count(log.cases, Status::kFail, &TestCase::status) > 0) {
      return;
    }
  }
  logs.push_back({.provenance = {.name = program.file, .command = "test"},
                  .cases = {FailedSuite(folder.filename(),
                                        "Bazel says that the program failed; see its test.log")}});
}

std::string DateText(int64_t time) { return fmt::format("{:%F %R} UTC", fmt::gmtime(time)); }

}  // namespace

const std::vector<Format>& ResultFormats() {
  static const std::vector<Format> kFormats{
      {.name = "ibverify results", .starts = StartsResults, .read = ReadResults, .binary = true},
      {.name = "ibverify results",
       .starts = StartsResultsBelowText,
       .read = ReadUnlessQuoted<ReadResults>},
      {.name = "JUnit XML",
       .starts = StartsTestLog,
       .read = ReadTestLog,
       .binary = true,
       .file_names = {"test.xml"}},
      {.name = "JUnit XML",
       .starts = StartsTestLogBelowText,
       .read = ReadUnlessQuoted<ReadTestLog>},
      {.name = "Bazel's test status",
       .starts = Never,
       .read = ReadBazelStatus,
       .file_names = {"test.cache_status"},
       .read_by_name = true},
      {.name = "JSON",
       .starts = Never,
       .read = ReadOther<IsJson>,
       .file_names = {"*.json"},
       .read_by_name = true},
      {.name = "XML",
       .starts = Never,
       .read = ReadOther<IsXml>,
       .file_names = {"*.xml"},
       .read_by_name = true}};
  return kFormats;
}

StoredResults ReadStoredResults(std::span<const std::string> paths, const ReadOptions& options) {
  Reading reading = ReadDocuments(paths, ResultFormats(), options);
  std::set<std::string> unrelated;
  for (Unrelated& each : reading.documents.Take<Unrelated>())
    unrelated.insert(std::move(each.file));
  for (SourceFile& source : reading.sources) {
    if (source.unreadable) {
      throw InputError(source.path, source.note + ", and it may hold results");
    }
    if (!unrelated.contains(source.path)) continue;
    if (source.named) throw InputError(source.path, "is no results file and no test log");
    source = {.path = source.path, .note = "not a format that ibverify reads"};
  }
  StoredResults stored{std::move(reading.sources), reading.documents.Take<Report>(),
                       reading.documents.Take<TestLog>()};
  for (const FailedProgram& program : reading.documents.Take<FailedProgram>()) {
    AddFailedProgram(program, stored.logs);
  }
  return stored;
}

void RefuseOldLogs(const StoredResults& stored, const std::string& path,
                   std::chrono::hours most_age) {
  std::map<std::string_view, std::optional<int64_t>> modified;
  for (const SourceFile& source : stored.sources) modified[source.path] = source.modified;
  std::set<std::pair<int64_t, std::string_view>> runs;
  for (const TestLog& log : stored.logs) {
    const std::string& file = log.provenance.name;
    // Copying a log makes its file newer, but not the time in it.
    const int64_t time =
        std::min(log.started.value_or(INT64_MAX), modified[file].value_or(INT64_MAX));
    if (time != INT64_MAX && file.starts_with((fs::path(path) / "").string())) {
      runs.emplace(time, file);
    }
  }
  if (runs.empty()) return;
  const auto& [oldest_time, oldest] = *runs.begin();
  const auto& [newest_time, newest] = *runs.rbegin();
  if (std::chrono::seconds(newest_time - oldest_time) <= most_age) return;
  throw InputError(
      oldest,
      fmt::format("is left from an earlier run: it is from {}, and {} is from {}. Remove it, run "
                  "all tests again with --nocache_test_results, or allow it with --max-age",
                  DateText(oldest_time), newest, DateText(newest_time)));
}

}  // namespace ibverify
