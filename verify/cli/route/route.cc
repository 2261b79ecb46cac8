#include <algorithm>

#include "src/formats/roots/roots.h"
#include "src/formats/write/far/far.h"
#include "src/formats/write/opensm_dumps.h"
#include "src/routing/prepare.h"
#include "src/routing/router.h"
#include "verify/check.h"
#include "verify/cli/conclude/conclude.h"
#include "verify/cli/groups/groups.h"
#include "verify/cli/load.h"
#include "verify/cli/options/area_options.h"
#include "verify/cli/progress.h"

namespace ibverify {
namespace {

// The options for the readers. Here --lmc is that of the new tables, not of the files read.
Arguments WithoutLmc(const Arguments& arguments) {
  Arguments kept;
  for (const Option& option : Joined({JudgingOptions(), {NodeNameMapOption()}})) {
    for (const std::string& value : arguments.All(option.name)) kept.Add(option.name, value);
  }
  return kept;
}

std::string UnreachedNote(const Topology& topology, std::span<const NodeId> switches) {
  constexpr size_t kMostNamed = 10;
  std::string note =
      "found no route between some hosts and these switches that is safe from "
      "credit loops: ";
  for (size_t i = 0; i < std::min(switches.size(), kMostNamed); ++i) {
    note += (i == 0 ? "" : ", ") + topology.NodeName(switches[i]);
  }
  if (switches.size() > kMostNamed)
    note += fmt::format(" and {} more", switches.size() - kMostNamed);
  return note;
}

// Replaces all that `fabric` says of routes. Returns notes for the reader.
std::vector<std::string> Reroute(Fabric& fabric, const Arguments& arguments, Console& console) {
  const std::string engine = arguments.Text("--engine").value_or("balanced");
  RouteOptions options{.engine = engine == "ftree" ? Engine::kFtree : Engine::kBalanced,
                       .adaptive = arguments.Has("--adaptive")};
  PrepareOptions prepare{.lmc = arguments.Whole("--lmc", kMaxLmc)};
  Evidence previous;
  if (arguments.Has("--previous")) {
    previous = LoadEvidence(arguments.All("--previous"), WithoutLmc(arguments), console);
    options.previous = &RequireRoutes(previous);
    prepare.previous = &options.previous->topology;
  }
  const Progress progress(console, "routing");
  fabric = {.topology = PrepareForRouting(fabric.topology, prepare)};
  Roots roots;
  if (const auto path = arguments.Text("--roots")) roots = ReadRoots(*path, fabric.topology);
  options.roots = roots.switches;
  Routing routing = Route(fabric.topology, options);
  fabric.unicast = std::move(routing.tables);
  fabric.groups = std::move(routing.groups);
  fabric.ca_order = std::move(routing.ca_order);

  std::vector<std::string> notes{fmt::format("routed a tree of {} with the {} engine",
                                             Count(routing.levels, "level"), engine)};
  if (routing.hung_from_a_leaf) {
    notes.emplace_back(
        "the tree is so damaged that it was ranked from one leaf, to join all hosts and switches "
        "safely");
  }
  if (!routing.unreached_switches.empty()) {
    notes.push_back(UnreachedNote(fabric.topology, routing.unreached_switches));
  }
  if (roots.absent > 0) notes.push_back("not in the fabric: " + Count(roots.absent, "root"));
  if (routing.unused_cables > 0) {
    notes.push_back("no host uses " + Count(routing.unused_cables, "cable") + " within a level");
  }
  if (options.previous != nullptr) {
    notes.push_back(Count(routing.changed_entries, "entry", "entries") + " changed");
  }
  return notes;
}

bool HasCreditLoop(const std::vector<Result>& results) {
  return std::ranges::any_of(results, [](const Result& result) {
    return result.id.ends_with(".credit-loop-free") && result.status == Status::kFail;
  });
}

int Run(const Arguments& arguments, Console& console) {
  const std::optional<std::string> folder = arguments.Text("--output");
  if (folder) {
    std::error_code missing;
    const bool renews =
        std::filesystem::equivalent(*folder, arguments.Text("--previous").value_or(""), missing);
    ClaimOpenSmDumps(*folder, renews, console.outputs);
    console.outputs.Claim(std::filesystem::path(*folder) / kFarFileName,
                          AsDump(HoldsOurDumps(*folder), renews));
    ClaimGroupFiles(*folder, arguments.Has("--groups"), renews, console.outputs);
  }
  Evidence given = LoadEvidence(arguments.All("TOPOLOGY"), WithoutLmc(arguments), console);
  // Whatever else came with the topology describes other routes than these.
  Evidence evidence;
  evidence.fabric = {.topology = RequireTopology(given).topology};
  evidence.sources = std::exchange(given, {}).sources;
  Outcome outcome{.command = "route", .evidence = &evidence};
  outcome.notes = Reroute(*evidence.fabric, arguments, console);
  std::ranges::move(ReplayGroups(arguments, evidence), std::back_inserter(outcome.notes));

  std::vector<std::string> only = arguments.All("--only");
  if (folder && !only.empty()) only.emplace_back("*.credit-loop-free");
  {
    const Progress progress(console, "checking");
    outcome.results = Check(evidence, only);
  }
  const bool refused = folder && HasCreditLoop(outcome.results);
  if (refused) {
    outcome.notes.emplace_back("wrote nothing, as the tables have a credit loop");
  } else if (folder) {
    const Progress progress(console, "writing");
    WriteOpenSmDumps(*evidence.fabric, *folder, console.outputs);
    if (arguments.Has("--adaptive")) {
      WriteFar(*evidence.fabric,
               console.outputs.Open(std::filesystem::path(*folder) / kFarFileName));
    }
    WriteGroupFiles(evidence, *folder, console.outputs);
    outcome.evidence_paths = {*folder};
    outcome.notes.push_back("wrote the tables to " + *folder);
  }
  const int exit_code = Conclude(std::move(outcome), arguments, console);
  return refused ? kExitFails : exit_code;
}

}  // namespace

Command RouteCommand() {
  return {
      .name = "route",
      .summary = "Route a fat tree with the reference router, and judge the result",
      .options =
          {
              {.name = "TOPOLOGY",
               .help = "A file, folder or archive that holds the topology; - is standard input",
               .required = true},
              {.name = "--output",
               .value = "DIR",
               .help = "Write the tables here, as OpenSM's dump files",
               .short_name = "-o",
               .writes = Writes::kFolder},
              {"--previous", "DIR", "Change as few entries of these tables as balance allows"},
              {.name = "--engine",
               .value = "NAME",
               .help = "balanced (the default) also suits damaged trees; ftree is like OpenSM's",
               .choices = {"balanced", "ftree"}},
              {"--adaptive", "",
               "Also make port groups for adaptive routing, and judge every branch"},
              {"--roots", "FILE", "The GUIDs of the top switches, one a line"},
              {"--lmc", "N", "The hosts' LMC, where the topology does not give it"},
              GroupsOption(),
              NodeNameMapOption(),
          },
      .judges = true,
      .run = Run};
}

}  // namespace ibverify
