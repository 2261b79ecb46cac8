// Tells the runs in a set of ibdiagnet's files apart, and picks the files to use.
#include <fmt/chrono.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "src/fabric/input_error.h"
#include "src/formats/ibdiagnet/formats.h"
#include "src/formats/ibdiagnet/run_file.h"

namespace ibverify {
namespace {

using Time = std::optional<int64_t>;

std::string Date(int64_t unix_seconds) {
  return fmt::format("{:%Y-%m-%d %H:%M:%S} UTC", fmt::gmtime(unix_seconds));
}

std::string_view FolderOf(std::string_view path) { return path.substr(0, path.rfind('/') + 1); }

// The files of a run in one folder, fullest first.
using Run = std::vector<RunFile*>;
using Runs = std::map<std::pair<std::string, Time>, Run>;

// A file without a time belongs to the newest run in its folder.
Runs GroupByRun(std::vector<RunFile>& files) {
  std::map<std::string_view, Time> newest;
  for (const RunFile& file : files) {
    Time& time = newest[FolderOf(file.path)];
    time = std::max(time, file.unix_seconds);
  }
  Runs runs;
  for (RunFile& file : files) {
    const std::string_view folder = FolderOf(file.path);
    runs[{std::string(folder), file.unix_seconds ? file.unix_seconds : newest[folder]}].push_back(
        &file);
  }
  for (auto& [name, run] : runs) std::ranges::stable_sort(run, {}, &RunFile::kind);
  return runs;
}

// Reads the postponed files that may hold something that no fuller file has.
void ReadWhatIsNeeded(const Run& run) {
  std::set<Topic> held;
  for (RunFile* file : run) {
    const auto is_held = [&](const auto& part) { return held.contains(part.first); };
    if (file->read_later && !std::ranges::all_of(file->parts, is_held)) *file = file->read_later();
    for (const auto& [topic, part] : file->parts) held.insert(topic);
  }
}

const RunFile* CablingOf(const Run& run) {
  const auto found = std::ranges::find_if(
      run, [](const RunFile* file) { return file->parts.contains(Topic::kCabling); });
  return found == run.end() ? nullptr : *found;
}

class Chooser {
 public:
  Chooser(std::vector<RunFile>& files, Documents& documents, std::vector<SourceFile>& sources)
      : runs_(GroupByRun(files)), documents_(documents), sources_(sources) {
    for (const auto& [name, run] : runs_) newest_in_[name.first] = name.second;
    // Files that a later run left in its folder are out of date, even if that run found nothing.
    for (const auto& [name, run] : runs_) {
      if (name.second != newest_in_[name.first]) continue;
      ReadWhatIsNeeded(run);
      if (CablingOf(run) == nullptr || (cabling_ != nullptr && name.second < time_)) continue;
      cabling_ = CablingOf(run);
      time_ = name.second;
    }
  }

  void Choose() {
    for (const auto& [name, run] : runs_) {
      const auto& [folder, time] = name;
      if (time != newest_in_[folder]) {
        for (const RunFile* file : run) NoteOutdated(file->path, time, newest_in_[folder]);
      } else if (time && time < time_) {
        RequireSameFabric(run);
        Release(run, time, /*earlier=*/true);
      } else {
        Release(run, time, /*earlier=*/false);
      }
    }
    DropOutdatedTables();
    for (SourceFile& source : sources_) {
      const auto outcome = outcomes_.find(source.path);
      if (outcome == outcomes_.end()) continue;
      source.note = outcome->second.note;
      // A paste may hold other tools' output too.
      source.used = outcome->second.used || source.format.find(',') != std::string::npos;
    }
  }

 private:
  struct Outcome {
    bool used = false;
    std::string note;
  };

  void Note(const std::string& path, bool used, std::string note) {
    if (Outcome& outcome = outcomes_[path]; !outcome.used) outcome = {used, std::move(note)};
  }

  void NoteOutdated(const std::string& path, Time time, Time newer) {
    Note(path, false,
         fmt::format("from the ibdiagnet run of {}, which that of {} replaces",
                     Date(time.value_or(0)), Date(newer.value_or(0))));
  }

  void RequireSameFabric(const Run& run) const {
    const RunFile* other = CablingOf(run);
    if (other == nullptr || other->node_guids.empty() || cabling_->node_guids.empty()) return;
    if (std::ranges::any_of(other->node_guids, [&](uint64_t guid) {
          return std::ranges::binary_search(cabling_->node_guids, guid);
        })) {
      return;
    }
    throw InputError(other->path, fmt::format("this fabric has no node in common with that of {}; "
                                              "check one fabric at a time",
                                              cabling_->path));
  }

  // Of an earlier run, only the counters still matter: they show what has risen since.
  void Release(const Run& run, Time time, bool earlier) {
    std::map<Topic, const RunFile*> taken_from;
    for (const RunFile* file : run) {
      const RunFile* repeated = nullptr;
      bool used = false;
      for (const auto& [topic, part] : file->parts) {
        if (earlier && topic != Topic::kCounterTotals) continue;
        const RunFile* first = taken_from.try_emplace(topic, file).first->second;
        if (first->kind != file->kind) {
          repeated = first;
          continue;
        }
        if (part.damage) std::rethrow_exception(part.damage);
        documents_.Append(part.documents);
        used = true;
      }
      const std::string run_name = time ? "the ibdiagnet run of " + Date(*time) : "";
      if (used) {
        Note(file->path, true, earlier ? "counters only, from " + run_name : run_name);
      } else if (earlier) {
        NoteOutdated(file->path, time, time_);
      } else {
        Note(file->path, false,
             repeated == nullptr
                 ? "lists nothing"
                 : "repeats " + std::filesystem::path(repeated->path).filename().string());
      }
    }
  }

  // ibdiagnet writes tables only when asked, so those of an old run stay in the folder.
  void DropOutdatedTables() {
    for (const SourceFile& source : sources_) {
      const Time time = FindRunTime(source.opening);
      if (!source.used || !time || outcomes_.contains(source.path)) continue;
      const Time newest = std::max(time_, newest_in_[FolderOf(source.path)]);
      if (time >= newest) continue;
      if (!newest_in_[FolderOf(source.path)] || source.named) {
        throw InputError(source.path,
                         fmt::format("this is from the ibdiagnet run of {}, but the topology is "
                                     "from that of {}; run ibdiagnet -r again",
                                     Date(*time), Date(newest.value_or(0))));
      }
      documents_.DropFile(source.path);
      NoteOutdated(source.path, time, newest);
    }
  }

  const Runs runs_;
  Documents& documents_;
  std::vector<SourceFile>& sources_;
  std::map<std::string_view, Time> newest_in_;  // By folder.
  const RunFile* cabling_ = nullptr;            // Of the newest run that has any.
  Time time_;                                   // Of that run.
  std::map<std::string, Outcome> outcomes_;     // By path.
};

}  // namespace

void ChooseIbdiagnetRun(Documents& documents, std::vector<SourceFile>& sources) {
  std::vector<RunFile> files = documents.Take<RunFile>();
  if (!files.empty()) Chooser(files, documents, sources).Choose();
}

}  // namespace ibverify
