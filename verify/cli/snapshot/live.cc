#include "verify/cli/snapshot/live.h"

#include <algorithm>
#include <thread>

#include "src/fabric/input_error.h"
#include "src/formats/input/scanner.h"
#include "src/formats/topology/topology_dump.h"
#include "src/live/groups.h"
#include "verify/cli/options/area_options.h"
#include "verify/cli/progress.h"

namespace ibverify {
namespace {

constexpr double kLongestInterval = 24 * 3600;
constexpr std::string_view kSourceName = "the live fabric";

uint64_t Positive(const Arguments& arguments, std::string_view name, uint64_t most,
                  uint64_t usual) {
  const uint64_t value = arguments.Whole(name, most).value_or(usual);
  if (value == 0) throw InputError(fmt::format("{} must be at least 1", name));
  return value;
}

uint64_t Key(const Arguments& arguments, std::string_view name, uint64_t usual) {
  const std::optional<std::string> text = arguments.Text(name);
  if (!text) return usual;
  Scanner scan(*text);
  uint64_t key = 0;
  if ((scan.PrefixedHex(key) || scan.Decimal(key)) && scan.AtEnd()) return key;
  throw InputError(fmt::format("{} takes a 64-bit number, in decimal or after 0x", name));
}

MadOptions MadOptionsFrom(const Arguments& arguments) {
  MadOptions options{.device = arguments.Text("--ca").value_or("")};
  options.port = arguments.Whole("--port", kMaxPortNum).value_or(0);
  options.timeout_ms = Positive(arguments, "--timeout", 600'000, options.timeout_ms);
  options.outstanding = Positive(arguments, "--outstanding", 128, options.outstanding);
  options.m_key = Key(arguments, "--m-key", 0);
  return options;
}

std::optional<std::chrono::duration<double>> IntervalFrom(const Arguments& arguments) {
  const std::optional<double> seconds = arguments.Real("--interval");
  if (!seconds) return std::nullopt;
  if (!(*seconds >= 0 && *seconds <= kLongestInterval)) {
    throw InputError("--interval takes from 0 seconds to a day; for longer, use --since");
  }
  return std::chrono::duration<double>(*seconds);
}

// Whether --only leaves any requirement whose id starts so.
bool Wants(const Arguments& arguments, std::string_view prefix) {
  return std::ranges::any_of(Areas(), [&](const Area& area) {
    return std::ranges::any_of(area.requirements, [&](const Requirement& requirement) {
      return requirement.id.starts_with(prefix) && Selects(arguments.All("--only"), requirement.id);
    });
  });
}

// Without a cycle on one VL there is none on any, so SLs are seldom worth their cost.
bool HasCycleOnOneVl(const LiveState& state, const Arguments& arguments) {
  std::vector<std::string> ids{"route.credit-loop-free", "mcast.credit-loop-free"};
  std::erase_if(ids, [&](const std::string& id) { return !Wants(arguments, id); });
  if (ids.empty() || !state.fabric.unicast) return false;
  const std::vector<Result> results = Check(LiveEvidence(state, {}), ids);
  return std::ranges::count(results, Status::kFail, &Result::status) != 0;
}

}  // namespace

std::vector<Option> LiveOptions() {
  return {
      {.name = "--ca",
       .value = "NAME",
       .help = "Read the fabric through this adapter",
       .short_name = "-C"},
      {.name = "--port", .value = "N", .help = "Read it through this port", .short_name = "-P"},
      {.name = "--timeout",
       .value = "MS",
       .help = "Wait this long for each MAD; 1000",
       .short_name = "-t"},
      {.name = "--outstanding", .value = "N", .help = "Keep this many MADs in flight; 16"},
      {.name = "--m-key",
       .value = "KEY",
       .help = "The M_Key, where ports demand one",
       .short_name = "-y"},
      {.name = "--sa-key",
       .value = "KEY",
       .help = "The key for which the SA names group members; OpenSM's 1, and 0 to send none"},
      {.name = "--interval",
       .value = "SECONDS",
       .help = "Read the error counters twice, this long apart"},
  };
}

LiveState ReadLive(Purpose purpose, const Arguments& arguments, Console& console) {
  const MadOptions options = MadOptionsFrom(arguments);
  const uint64_t sa_key = Key(arguments, "--sa-key", kDefaultSaKey);
  const auto interval = IntervalFrom(arguments);
  const Progress progress(console, "reading the fabric");
  Sweep sweep(options);
  if (Wants(arguments, "route.") || Wants(arguments, "mcast.")) sweep.ReadUnicast();
  if (Wants(arguments, "mcast.") || Wants(arguments, "snm.")) sweep.ReadMulticast(sa_key);
  if (HasCycleOnOneVl(sweep.state(), arguments)) sweep.ReadServiceLevels();
  // Last, so that no SMP of ours that a switch drops counts as an error.
  if (Wants(arguments, "port.errors") &&
      (purpose == Purpose::kSnapshot || interval || arguments.Has("--since"))) {
    sweep.ReadCounters();
    if (interval) {
      std::this_thread::sleep_for(*interval);
      sweep.ReadCounters();
    }
  }
  return sweep.state();
}

Evidence LiveEvidence(LiveState state, const Arguments& arguments) {
  const std::string name(kSourceName);
  Reading reading{.sources = {{.path = name, .format = "MADs", .used = true}}};
  reading.documents.Add(TopologyDump{.file = name, .topology = std::move(state.fabric.topology)});
  reading.documents.Add(std::move(state.record));
  reading.documents.Add(std::move(state.sms));
  for (CounterReading& counters : state.readings) reading.documents.Add(std::move(counters));
  Evidence evidence = AssembleEvidence(std::move(reading), ParseCheckOptions(arguments));
  // Assembly may rename nodes, but keeps the ids by which the tables are indexed.
  state.fabric.topology = std::move(evidence.fabric->topology);
  evidence.fabric = std::move(state.fabric);
  if (state.multicast) evidence.Attach(std::move(*state.multicast));
  if (state.membership) evidence.Attach(std::move(*state.membership));
  return evidence;
}

}  // namespace ibverify
