#include "src/formats/perftest/notes.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <unordered_map>
#include <unordered_set>

#include "src/formats/input/scanner.h"
#include "src/formats/perftest/formats.h"
#include "src/formats/perftest/messages.h"

namespace ibverify::perftest {
namespace {

namespace fs = std::filesystem;

// The path less the extensions that say what a file holds and how it is stored.
std::string Stem(const std::string& file) {
  constexpr std::string_view kExtensions[] = {
      ".gz",   ".xz",          ".bz2",       ".zst",      ".lz4",    ".txt",
      ".log",  ".out",         ".json",      ".stdout",   ".stderr", ".err",
      ".exit", ".exit_status", ".exit_code", ".exitcode", ".status", ".rc"};
  fs::path path = fs::path(file).lexically_normal();
  while (std::ranges::count(kExtensions, path.extension().native()) > 0) path.replace_extension();
  return path;
}

std::string Folder(const std::string& file) {
  return fs::path(file).lexically_normal().parent_path();
}

// The same for "runs/1.txt" and "runs/12.txt".
std::string Series(const std::string& file) {
  std::string series;
  for (const char c : fs::path(file).lexically_normal().string()) {
    const bool is_digit = c >= '0' && c <= '9';
    if (!is_digit || !series.ends_with('0')) series += is_digit ? '0' : c;
  }
  return series;
}

// The same for "runs/a.txt" and "runs/b.txt".
std::string FolderAndType(const std::string& file) {
  return Folder(file) + "/*" + fs::path(file).extension().native();
}

bool SpeaksOfRuns(const SourceFile& source) {
  return source.format == kPerftestCompanion || source.format == kPerftestRunList;
}
bool IsBlank(const SourceFile& source) { return source.note == "empty" || source.unreadable; }

// Tells the files of runs that went wrong from those of other programs, by the files around them.
class Surroundings {
 public:
  Surroundings(std::span<const SourceFile> sources, const std::vector<PerftestRun>& runs) {
    for (const PerftestRun& run : runs) {
      if (!run_files_.insert(run.file).second) continue;
      folders_.insert(Folder(run.file));
      series_.insert(Series(run.file));
      types_of_runs_.insert(FolderAndType(run.file));
      if (!run.is_server && !run.is_json) pairs_.insert(PairStem(run.file));
    }
    for (const SourceFile& source : sources) {
      if (SpeaksOfRuns(source)) continue;
      has_other_evidence_ |= source.used;
      if (run_files_.contains(source.path)) continue;
      outputs_.emplace(Stem(source.path), &source);
      if (!source.used && !IsBlank(source)) types_of_others_.insert(FolderAndType(source.path));
    }
  }

  // For a note on a name that no run has.
  bool ShowsLostRun(const PerftestNote& note) const {
    if (note.stands_alone) return true;
    const auto found = outputs_.find(Stem(note.subject));
    const SourceFile* output = found == outputs_.end() ? nullptr : found->second;
    if (note.failure.empty() || (output != nullptr && output->used)) return false;
    if (note.is_listed)
      return note.exit_status && (output != nullptr ? IsBlank(*output) : run_files_.empty());
    if (!note.exit_status) return folders_.contains(Folder(note.subject));
    return !run_files_.empty() || !has_other_evidence_ || (output != nullptr && IsBlank(*output)) ||
           note.subject.find(".exit") != std::string::npos;
  }

  bool IsLostOutput(const SourceFile& source) const {
    const bool is_known = !source.format.empty() && !source.unreadable;
    if (is_known || run_files_.empty()) return false;
    // The client's text is enough, unless this is its stderr or its exit status.
    if (pairs_.contains(PairStem(source.path))) return source.unreadable;
    if (series_.contains(Series(source.path))) return true;
    const std::string type = FolderAndType(source.path);
    if (!types_of_runs_.contains(type)) return false;
    return IsBlank(source) ? !types_of_others_.contains(type) : IsLauncherFailure(source.opening);
  }

 private:
  using Names = std::unordered_set<std::string>;

  Names run_files_;
  Names folders_;
  Names series_;
  Names pairs_;
  Names types_of_runs_;
  Names types_of_others_;
  std::unordered_map<std::string, const SourceFile*> outputs_;  // By stem: all but those of runs.
  bool has_other_evidence_ = false;
};

std::string WhyLost(const SourceFile& source) {
  if (IsLauncherFailure(source.opening)) {
    return fmt::format("{}:1: {}", source.path,
                       Trim(source.opening.substr(0, source.opening.find('\n'))));
  }
  return fmt::format("{}: {}, but it is named like the output of the other runs", source.path,
                     source.unreadable ? fmt::format("it cannot be read ({})", source.note)
                     : IsBlank(source) ? "the file is empty"
                                       : "it holds no perftest or nccl-tests output");
}

void Apply(const PerftestNote& note, PerftestRun& run) {
  const bool is_normal_end = run.is_endless && IsStop(note.failure);
  if (run.failure.empty() && !is_normal_end) run.failure = note.failure;
  if (note.exit_status == 0 && run.completion == Completion::kUnknown) {
    run.completion = Completion::kFinished;
  }
}

}  // namespace

std::string PairStem(const std::string& file) {
  std::string stem = Stem(file);
  if (stem.ends_with("server") || stem.ends_with("client")) {
    stem.resize(stem.size() - std::string_view("server").size());
    stem.erase(stem.find_last_not_of("._-") + 1);
  }
  return stem;
}

void ApplyNotes(std::vector<PerftestNote> notes, std::span<const SourceFile> sources,
                std::vector<PerftestRun>& runs) {
  const bool all_used = std::ranges::all_of(sources, &SourceFile::used);
  if (notes.empty() && (runs.empty() || all_used)) return;
  const Surroundings surroundings(sources, runs);
  // perftest's own words explain more than an exit status does.
  std::ranges::stable_sort(notes, std::greater(), &PerftestNote::stands_alone);
  for (const SourceFile& source : sources) {
    if (surroundings.IsLostOutput(source)) {
      notes.push_back({.subject = source.path, .failure = WhyLost(source), .stands_alone = true});
    }
  }
  std::unordered_map<std::string, std::vector<size_t>> by_stem;
  for (size_t i = 0; i < runs.size(); ++i) by_stem[Stem(runs[i].file)].push_back(i);
  for (const PerftestNote& note : notes) {
    std::vector<size_t>& subjects = by_stem[Stem(note.subject)];
    if (subjects.empty() && surroundings.ShowsLostRun(note)) {
      subjects.push_back(runs.size());
      runs.push_back({.file = note.subject, .line = 1, .completion = Completion::kCutShort});
    }
    for (const size_t index : subjects) Apply(note, runs[index]);
  }
}

}  // namespace ibverify::perftest
