#include <algorithm>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/input_error.h"
#include "src/formats/write/opensm_dumps.h"
#include "src/routing/router.h"
#include "verify/check.h"
#include "verify/cli/conclude/conclude.h"
#include "verify/cli/groups/groups.h"
#include "verify/cli/load.h"
#include "verify/cli/options/area_options.h"
#include "verify/cli/progress.h"
#include "verify/cli/route/roots.h"

namespace ibverify {
namespace {

// Before a subnet manager has run, no link is Active yet. After, one that is
// not is at fault, and routes avoid it.
Topology AsTheSmLeavesIt(const Topology& topology) {
  if (std::ranges::count(topology.ports(), PortState::kActive, &Port::state) > 0) return topology;
  return topology.Edited([](std::span<Node>, std::span<Port> ports) {
    for (Port& port : ports) {
      if (port.cabled() && port.state > PortState::kDown) port.state = PortState::kActive;
    }
  });
}

// --lmc also settles the LMC of a dump that has LIDs but does not record it.
Topology WithLmc(const Topology& topology, unsigned lmc) {
  return topology.Edited([&](std::span<Node>, std::span<Port> ports) {
    for (const PortId host : topology.hosts()) {
      Port& port = ports[host];
      if (port.lid == kNoLid) continue;
      bool fits = port.lmc_known ? port.lmc == lmc : Raw(port.lid) % (1U << lmc) == 0;
      for (unsigned offset = 1; offset < 1U << lmc && !port.lmc_known; ++offset) {
        fits &= topology.PortAt(port.lid + offset) == kNone;
      }
      if (!fits) {
        throw InputError(fmt::format("--lmc {} does not fit the LIDs that the topology has: {}",
                                     lmc, topology.LidName(port.lid)));
      }
      port.lmc = lmc;
      port.lmc_known = true;
    }
  });
}

Topology Addressed(Topology topology, const Fabric* previous, const Arguments& arguments) {
  if (previous != nullptr) topology = InheritLids(topology, previous->topology);
  unsigned lmc = 0;
  for (const PortId host : topology.hosts()) lmc = std::max<unsigned>(lmc, topology.port(host).lmc);
  if (arguments.Has("--lmc")) {
    lmc = *arguments.Whole("--lmc", kMaxLmc);
    topology = WithLmc(topology, lmc);
  }
  return AssignLids(topology, lmc);
}

// Replaces all that `fabric` says of routes. Returns notes for the reader.
std::vector<std::string> Reroute(Fabric& fabric, const Arguments& arguments, Console& console) {
  const std::string engine = arguments.Text("--engine").value_or("balanced");
  RouteOptions options{.engine = engine == "ftree" ? Engine::kFtree : Engine::kBalanced};
  Evidence previous;
  if (arguments.Has("--previous")) {
    previous = LoadEvidence(arguments.All("--previous"), arguments, console);
    options.previous = &RequireRoutes(previous);
  }
  const Progress progress(console, "routing");
  fabric = {.topology = Addressed(AsTheSmLeavesIt(fabric.topology), options.previous, arguments)};
  Roots roots;
  if (const auto path = arguments.Text("--roots")) roots = ReadRoots(*path, fabric.topology);
  options.roots = roots.switches;
  Routing routing = Route(fabric.topology, options);
  fabric.unicast = std::move(routing.tables);
  fabric.ca_order = std::move(routing.ca_order);

  std::vector<std::string> notes{fmt::format("routed a tree of {} with the {} engine",
                                             Count(routing.levels, "level"), engine)};
  if (routing.hung_from_a_leaf) {
    notes.emplace_back(
        "the tree is so damaged that it was ranked from one leaf, to join all hosts safely");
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
    ClaimGroupFiles(*folder, arguments.Has("--groups"), renews, console.outputs);
  }
  Evidence given = LoadEvidence(arguments.All("TOPOLOGY"), arguments, console);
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
              {"--roots", "FILE", "The GUIDs of the top switches, one a line"},
              {"--lmc", "N", "The hosts' LMC, where the topology does not give it"},
              GroupsOption(),
              NodeNameMapOption(),
          },
      .judges = true,
      .run = Run};
}

}  // namespace ibverify
