#include "verify/traffic/traffic.h"

#include <filesystem>

#include "src/fabric/input_error.h"
#include "verify/cli/conclude/conclude.h"
#include "verify/cli/load.h"
#include "verify/cli/options/area_options.h"
#include "verify/cli/progress.h"

namespace ibverify {
namespace {

constexpr uint64_t kMaxRounds = 1'000'000;

TrafficOptions ParseTrafficOptions(const Arguments& arguments) {
  using enum TrafficOptions::Pattern;
  TrafficOptions options{.hosts = arguments.All("--hosts"),
                         .max_congestion = arguments.Real("--max-congestion")};
  if (options.max_congestion && *options.max_congestion < 0) {
    throw InputError("--max-congestion", "it must not be negative");
  }
  options.rounds = arguments.Whole("--rounds", kMaxRounds).value_or(options.rounds);
  options.seed = arguments.Whole("--seed").value_or(options.seed);
  const std::string pattern = arguments.Text("--pattern").value_or("shift");
  options.pattern = pattern == "shift"       ? kShift
                    : pattern == "bisection" ? kBisection
                    : pattern == "alltoall"  ? kAllToAll
                                             : kFlowFile;
  if (options.pattern != kFlowFile) return options;
  if (std::error_code unknown; !std::filesystem::exists(pattern, unknown)) {
    throw InputError(pattern, "this is not shift, bisection, alltoall or a file");
  }
  options.flow_file = pattern;
  return options;
}

int Run(const Arguments& arguments, Console& console) {
  const TrafficOptions options = ParseTrafficOptions(arguments);
  const std::vector<std::string>& paths = arguments.All("EVIDENCE");
  const Evidence evidence = LoadEvidence(paths, arguments, console);
  RequireRoutes(evidence);
  Outcome outcome{.command = "traffic", .evidence = &evidence, .evidence_paths = paths};
  {
    const Progress progress(console, "following flows");
    TrafficReport report = CheckTraffic(evidence, options);
    outcome.results = {std::move(report.result)};
    outcome.notes = std::move(report.notes);
  }
  return Conclude(std::move(outcome), arguments, console);
}

}  // namespace

Command TrafficCommand() {
  return {.name = "traffic",
          .summary = "Find the congestion that a traffic pattern meets",
          .options = Joined(
              {{
                   EvidenceOption(),
                   {"--pattern", "PATTERN",
                    "shift (the default), bisection, alltoall, or a file of flows"},
                   {.name = "--hosts",
                    .value = "LIST",
                    .help = "Only these servers or ports, in this order, such as dgx[001-032]",
                    .repeats = true},
                   {"--max-congestion", "N", "Fail if more flows than this share a link"},
                   {"--rounds", "N", "bisection: how many to draw (default 100)"},
                   {"--seed", "N", "bisection: their seed (default 1)"},
               },
               RoutingOptionList()}),
          .judges = true,
          .run = Run};
}

}  // namespace ibverify
