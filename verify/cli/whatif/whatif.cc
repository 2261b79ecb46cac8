#include "verify/resilience/whatif.h"

#include <fmt/format.h>

#include "src/fabric/generate/failures.h"
#include "src/fabric/input_error.h"
#include "src/formats/write/ibnetdiscover.h"
#include "verify/cli/claim_outputs.h"
#include "verify/cli/conclude/conclude.h"
#include "verify/cli/load.h"
#include "verify/cli/options/area_options.h"
#include "verify/cli/progress.h"
#include "verify/cli/whatif/parse_loss.h"
#include "verify/evidence/whole_topology.h"
#include "verify/evidence/witness.h"

namespace ibverify {
namespace {

constexpr size_t kMostLossesNamed = 8;

// So that the reader sees what the names were taken to mean.
std::string Describe(const Topology& topology, const Loss& loss) {
  std::vector<std::string> names;
  for (const NodeId at : loss.switches) names.push_back("switch " + topology.NodeName(at));
  for (const PortId end : loss.cables) names.push_back("cable " + CableName(topology, end));
  if (names.size() > kMostLossesNamed) {
    const size_t more = names.size() - kMostLossesNamed;
    names.resize(kMostLossesNamed);
    names.push_back(fmt::format("and {} more", Grouped(more)));
  }
  return fmt::format("taken as lost: {}", fmt::join(names, "; "));
}

int Run(const Arguments& arguments, Console& console) {
  const bool named = arguments.Has("--cable") || arguments.Has("--switch");
  const std::optional<std::string> output = arguments.Text("--output");
  if (output && !named) throw InputError("-o needs a loss: give --cable or --switch");
  if (output == "-") throw InputError("-o needs a file, as the results go to standard output");
  const std::vector<std::string>& paths = arguments.All("EVIDENCE");
  const Evidence evidence = LoadEvidence(paths, arguments, console);
  const Fabric& fabric = RequireTopology(evidence);
  const Topology& topology = fabric.topology;
  RequireWhole(topology, paths.front());
  if (topology.switch_count() == 0 || topology.hosts().empty()) {
    throw InputError(fmt::format("whatif needs a fabric with switches and hosts, and this has {}",
                                 topology.switch_count() == 0 ? "no switch" : "no host"));
  }
  const Loss loss = ParseLoss(topology, arguments.All("--cable"), arguments.All("--switch"));
  Outcome outcome{.command = "whatif", .evidence = &evidence, .evidence_paths = paths};
  {
    const Progress progress(console, "trying losses");
    outcome.results = named ? JudgeLoss(fabric, loss) : JudgeSingleLosses(fabric);
  }
  if (named) outcome.notes.push_back(Describe(topology, loss));
  if (output) {
    const Topology left = WithoutNodes(topology.Unplugged(loss.cables), loss.switches);
    if (left.switch_count() == 0) throw InputError(*output, "no switch would be left to write");
    WriteOutput(*output, IbnetdiscoverText(left), console);
    outcome.notes.push_back(fmt::format("wrote the topology that is left to {}", *output));
  }
  return Conclude(std::move(outcome), arguments, console);
}

}  // namespace

Command WhatifCommand() {
  return {.name = "whatif",
          .summary = "Find what losing cables or switches would do; by default, each in turn",
          .options = Joined({{EvidenceOption(),
                              {.name = "--cable",
                               .value = "NODE:PORT",
                               .help = "Lose the cable on this port, by its number or cage label",
                               .repeats = true},
                              {.name = "--switch",
                               .value = "NODE",
                               .help = "Lose this switch, or a list such as spine[1-2]",
                               .repeats = true},
                              {.name = "--output",
                               .value = "FILE",
                               .help = "Write the topology that is left, which ibsim can load",
                               .short_name = "-o",
                               .writes = Writes::kTopology}},
                             RoutingOptionList()}),
          .judges = true,
          .run = Run};
}

}  // namespace ibverify
