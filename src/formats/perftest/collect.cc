#include "src/formats/perftest/collect.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "src/formats/perftest/messages.h"
#include "src/formats/perftest/notes.h"

namespace ibverify {
namespace {

using perftest::PairStem;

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
  // The server of an endless run sees only that its client went away.
  if (run.is_endless && copy.rows.empty() &&
      (copy.failure.empty() || perftest::IsStop(copy.failure))) {
    return;
  }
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

// A paste may put the server's banner above the client's output, or leave it out. Of two runs whose
// addresses mirror each other, only the client has a TX depth.
void SettleRoles(std::vector<PerftestRun>& runs) {
  std::unordered_map<std::string, PerftestRun*> by_connection;
  for (PerftestRun& run : runs) {
    PerftestRun& other = *by_connection.try_emplace(Connection(run), &run).first->second;
    if (run.remote_address.empty() || other.local_address != run.remote_address ||
        run.local_address == run.remote_address || other.is_server != run.is_server) {
      continue;
    }
    run.is_server = run.setup.tx_depth.empty() || !other.setup.tx_depth.empty();
    other.is_server = !run.is_server;
  }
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

std::vector<PerftestRun> CollectPerftestRuns(Documents& documents,
                                             std::span<const SourceFile> sources) {
  std::vector<PerftestRun> runs = documents.Take<PerftestRun>();
  perftest::ApplyNotes(documents.Take<PerftestNote>(), sources, runs);

  using Run = const PerftestRun&;
  const auto if_json = [](bool json, auto key) {
    return [=](Run run) { return run.is_json == json ? key(run) : ""; };
  };
  const auto if_server = [](bool server, auto key) {
    return [=](Run run) { return run.is_server == server ? key(run) : ""; };
  };
  Fold(runs, /*once=*/false, Whole, Whole);
  SettleRoles(runs);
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
