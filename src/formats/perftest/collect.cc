#include "src/formats/perftest/collect.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <unordered_map>

namespace ibverify {
namespace {

// The path less the extensions that say what a file holds and how it is stored.
std::string Stem(const std::string& file) {
  constexpr std::string_view kExtensions[] = {
      ".gz",   ".xz",          ".bz2",       ".zst",      ".lz4",    ".txt",
      ".log",  ".out",         ".json",      ".stdout",   ".stderr", ".err",
      ".exit", ".exit_status", ".exit_code", ".exitcode", ".status", ".rc"};
  std::filesystem::path path = std::filesystem::path(file).lexically_normal();
  while (std::ranges::count(kExtensions, path.extension().native()) > 0) path.replace_extension();
  return path;
}

// The same for the outputs of both ends: "a.server.txt" and "a_client.txt" give "a".
std::string PairStem(const std::string& file) {
  std::string stem = Stem(file);
  if (stem.ends_with("server") || stem.ends_with("client")) {
    stem.resize(stem.size() - std::string_view("server").size());
    stem.erase(stem.find_last_not_of("._-") + 1);
  }
  return stem;
}

void ApplyNotes(std::vector<PerftestNote> notes, std::vector<PerftestRun>& runs) {
  if (notes.empty()) return;
  // perftest's own words explain more than an exit status does.
  std::ranges::stable_sort(notes, std::greater(), &PerftestNote::stands_alone);
  std::unordered_map<std::string, std::vector<size_t>> by_stem;
  for (size_t i = 0; i < runs.size(); ++i) by_stem[Stem(runs[i].file)].push_back(i);
  for (const PerftestNote& note : notes) {
    std::vector<size_t>& subjects = by_stem[Stem(note.subject)];
    if (subjects.empty() && note.stands_alone) {
      subjects.push_back(runs.size());
      runs.push_back({.file = note.subject, .line = 1, .completion = Completion::kCutShort});
    }
    for (const size_t index : subjects) {
      PerftestRun& run = runs[index];
      if (run.failure.empty()) run.failure = note.failure;
      if (note.exited_zero && run.completion == Completion::kUnknown) {
        run.completion = Completion::kFinished;
      }
    }
  }
}

Completion JointCompletion(const PerftestRun& run, const PerftestRun& copy) {
  if (copy.completion == Completion::kUnknown) return run.completion;
  if (run.completion == Completion::kUnknown || run.completion == copy.completion) {
    return copy.completion;
  }
  // One end's closing rule vouches for the other only if both got as far.
  const bool got_as_far = run.is_server != copy.is_server && !run.rows.empty() &&
                          !copy.rows.empty() && run.rows.back().bytes == copy.rows.back().bytes;
  return got_as_far ? Completion::kFinished : Completion::kCutShort;
}

void Absorb(PerftestRun& run, const PerftestRun& copy) {
  run.completion = JointCompletion(run, copy);
  if (run.failure.empty()) run.failure = copy.failure;
  std::unordered_map<uint64_t, size_t> by_size;
  for (size_t i = 0; i < run.rows.size(); ++i) by_size[run.rows[i].bytes] = i;
  for (const PerftestRow& row : copy.rows) {
    const auto found = by_size.find(row.bytes);
    if (found == by_size.end()) {
      run.rows.push_back(row);
    } else if (run.rows[found->second].fault.empty()) {
      run.rows[found->second].fault = row.fault;
    }
  }
  std::ranges::stable_sort(run.rows, {}, &PerftestRow::bytes);
}

// Folds each run that has a `copy_key` into an earlier or later one whose `key`
// is the same. An empty key matches nothing. With `once`, a run takes one copy.
template <class Key, class CopyKey>
void Fold(std::vector<PerftestRun>& runs, bool once, Key key, CopyKey copy_key) {
  if (std::ranges::all_of(runs, [&](const PerftestRun& run) { return copy_key(run).empty(); }))
    return;
  struct Candidates {
    std::vector<size_t> runs;
    size_t taken = 0;
  };
  std::unordered_map<std::string, Candidates> by_key;
  for (size_t i = 0; i < runs.size(); ++i) by_key[key(runs[i])].runs.push_back(i);
  by_key.erase("");
  std::vector<bool> folded(runs.size());
  for (size_t i = 0; i < runs.size(); ++i) {
    const auto found = by_key.find(copy_key(runs[i]));
    if (found == by_key.end() || found->second.taken == found->second.runs.size()) continue;
    const size_t into = found->second.runs[found->second.taken];
    if (into == i) continue;
    Absorb(runs[into], runs[i]);
    folded[i] = true;
    if (once) ++found->second.taken;
  }
  if (std::ranges::count(folded, true) == 0) return;
  std::vector<PerftestRun> kept;
  for (size_t i = 0; i < runs.size(); ++i) {
    if (!folded[i]) kept.push_back(std::move(runs[i]));
  }
  runs = std::move(kept);
}

// Queue pair numbers and random PSNs are in the addresses, so no two runs share them.
std::string Connection(const PerftestRun& run) {
  if (run.local_address.empty() || run.remote_address.empty()) return "";
  const auto [low, high] = std::minmax(run.local_address, run.remote_address);
  return fmt::format("{} {} {}", run.setup.test, low, high);
}

// Equal for a file and its duplicate, which would otherwise pass for a noiseless repeat.
std::string Whole(const PerftestRun& run) {
  if (run.local_address.empty()) return "";
  std::string whole = fmt::format("{} {}", run.setup.Label(), run.local_address);
  for (const PerftestRow& row : run.rows) {
    whole.append(reinterpret_cast<const char*>(&row.precise_value), sizeof row.precise_value);
  }
  return whole;
}

// JSON holds the last row alone, and no addresses.
std::string LastRow(const PerftestRun& run) {
  if (run.rows.empty()) return "";
  const PerftestRow& row = run.rows.back();
  return fmt::format("{} {} {} {}", run.setup.test, row.bytes, row.iterations, row.precise_value);
}

std::string Name(const PerftestRun& run) { return run.setup.test + ' ' + PairStem(run.file); }

}  // namespace

std::vector<PerftestRun> CollectPerftestRuns(Documents& documents) {
  std::vector<PerftestRun> runs = documents.Take<PerftestRun>();
  ApplyNotes(documents.Take<PerftestNote>(), runs);

  using Run = const PerftestRun&;
  const auto if_json = [](bool json, auto key) {
    return [=](Run run) { return run.is_json == json ? key(run) : ""; };
  };
  const auto if_server = [](bool server, auto key) {
    return [=](Run run) { return run.is_server == server ? key(run) : ""; };
  };
  Fold(runs, /*once=*/false, Whole, Whole);
  for (const bool server : {false, true}) {
    Fold(runs, /*once=*/false, if_json(false, if_server(server, LastRow)),
         if_json(true, if_server(server, LastRow)));
  }
  // The two ends know each other by address. Where either left only JSON, they
  // are known by equal figures, or else by the names of their files.
  Fold(runs, /*once=*/true, if_server(false, Connection), if_server(true, Connection));
  Fold(runs, /*once=*/true, if_server(false, LastRow), if_json(true, if_server(true, LastRow)));
  Fold(runs, /*once=*/true, if_json(true, if_server(false, LastRow)), if_server(true, LastRow));
  Fold(runs, /*once=*/true, if_server(false, Name), if_json(true, if_server(true, Name)));
  Fold(runs, /*once=*/true, if_json(true, if_server(false, Name)), if_server(true, Name));
  return runs;
}

}  // namespace ibverify
