#include "verify/cli/snapshot/live.h"

#include "src/fabric/input_error.h"
#include "src/formats/input/scanner.h"
#include "verify/cli/options/area_options.h"
#include "verify/cli/progress.h"

namespace ibverify {
namespace {

constexpr double kLongestInterval = 24 * 3600;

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
       .help = "Wait this long for each MAD (default 1000)",
       .short_name = "-t"},
      {.name = "--outstanding", .value = "N", .help = "Keep this many MADs in flight (default 4)"},
      {.name = "--m-key",
       .value = "KEY",
       .help = "The M_Key, if the ports require one",
       .short_name = "-y"},
      {.name = "--m-key-files",
       .value = "DIR",
       .help = "The SM's folder with guid2mkey and neighbors, if each port has its own M_Key"},
      {.name = "--sa-key",
       .value = "KEY",
       .help = "The key that the SA trusts (default 1, as in OpenSM); 0 sends no key"},
      {.name = "--interval",
       .value = "SECONDS",
       .help = "Read the error counters twice, this long apart"},
  };
}

LiveState ReadLive(Purpose purpose, const Arguments& arguments, Console& console) {
  SweepOptions options;
  options.mads = MadOptionsFrom(arguments);
  options.sa_key = Key(arguments, "--sa-key", kDefaultSaKey);
  options.only = arguments.All("--only");
  options.counter_interval = IntervalFrom(arguments);
  if (const auto folder = arguments.Text("--m-key-files")) options.m_keys = ReadMKeyFiles(*folder);
  options.m_keys.common = Key(arguments, "--m-key", 0);
  options.read_unused_sl2vl = purpose == Purpose::kSnapshot;
  options.read_counters =
      purpose == Purpose::kSnapshot || options.counter_interval || arguments.Has("--since");
  const Progress progress(console, "reading the fabric");
  return ReadFabric(options);
}

Evidence LiveEvidence(LiveState state, const Arguments& arguments) {
  return LiveEvidence(std::move(state), ParseCheckOptions(arguments));
}

}  // namespace ibverify
