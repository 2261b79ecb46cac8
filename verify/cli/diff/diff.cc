#include "verify/diff/diff.h"

#include "src/fabric/input_error.h"
#include "src/formats/multicast/mad_trace.h"
#include "verify/cli/conclude/conclude.h"
#include "verify/cli/load.h"
#include "verify/cli/options/area_options.h"
#include "verify/trace/port_finder.h"

namespace ibverify {
namespace {

std::vector<Guid> ResetSwitches(const Topology& topology, const PortFinder& ports,
                                const Arguments& arguments) {
  std::vector<Guid> guids;
  for (const std::string& name : arguments.All("--reset")) {
    const NodeId at = topology.port(ports.Find(name)).node;
    if (!topology.IsSwitch(at)) throw InputError("--reset", fmt::format("'{}' is no switch", name));
    guids.push_back(topology.node(at).guid);
  }
  return guids;
}

Evidence LoadState(std::string_view state, const Arguments& arguments, Console& console) {
  Evidence evidence = LoadEvidence(arguments.All(state), arguments, console);
  try {
    RequireTopology(evidence);
  } catch (const InputError& error) {
    throw InputError(*arguments.Text(state), error.what());
  }
  return evidence;
}

int Run(const Arguments& arguments, Console& console) {
  const Evidence before = LoadState("BEFORE", arguments, console);
  Evidence after = LoadState("AFTER", arguments, console);
  const Topology& topology = after.fabric->topology;

  MftTrace trace;
  DiffOptions options;
  if (const std::optional<std::string> path = arguments.Text("--mads")) {
    const PortFinder ports(topology);
    const std::optional<std::string> sm = arguments.Text("--sm");
    trace = ReadMftTrace(*path, topology, sm ? ports.Find(*sm) : kNone);
    options = {&trace, ResetSwitches(topology, ports, arguments)};
    after.sources.push_back({.path = *path, .format = "MAD trace", .used = true});
  }
  after.sources.insert(after.sources.begin(), before.sources.begin(), before.sources.end());
  Outcome outcome{.command = "diff",
                  .results = Diff(before, after, options),
                  .evidence = &after,
                  .evidence_paths = arguments.All("AFTER"),
                  .notes = DescribeChanges(before, after)};
  // The terminal folds skipped areas away, but this reason tells what changed.
  for (const Result& result : outcome.results) {
    if (result.status == Status::kSkipped && !result.metrics.empty()) {
      outcome.notes.push_back(fmt::format("{} was skipped: {}", result.id, result.reason));
    }
  }
  return Conclude(std::move(outcome), arguments, console);
}

}  // namespace

Command DiffCommand() {
  return {
      .name = "diff",
      .summary = "Compare two states of a fabric, and judge the update between them",
      .options = Joined({{{.name = "BEFORE",
                           .help = "The earlier state: a file, folder or archive",
                           .required = true},
                          {.name = "AFTER", .help = "The later state", .required = true},
                          {.name = "--mads",
                           .value = "TRACE",
                           .help = "What was sent in between: OpenSM's debug log, or a capture"},
                          {.name = "--sm",
                           .value = "PORT",
                           .help = "The subnet manager, where a capture's directed routes start"},
                          {.name = "--reset",
                           .value = "SWITCH",
                           .help = "A switch that lost its tables in between",
                           .repeats = true}},
                         RoutingOptionList()}),
      .judges = true,
      .run = Run};
}

}  // namespace ibverify
