#include "verify/trace/trace.h"

#include <ostream>

#include "verify/cli/load.h"
#include "verify/cli/options/area_options.h"
#include "verify/trace/render.h"

namespace ibverify {
namespace {

int Run(const Arguments& arguments, Console& console) {
  const TraceOptions options{.from = *arguments.Text("--from"),
                             .to = *arguments.Text("--to"),
                             .sl = arguments.Whole("--sl", kSlCount - 1)};
  const Evidence evidence = LoadEvidence(arguments.All("EVIDENCE"), arguments, console);
  const Topology& topology = RequireTopology(evidence).topology;
  const std::vector<Journey> journeys = Trace(evidence, options);

  const std::optional<std::string> json = arguments.Text("--json");
  if (json && json != "-") console.outputs.Write(*json, RenderJourneysJson(topology, journeys));
  console.out << (json == "-" ? RenderJourneysJson : RenderJourneys)(topology, journeys);
  return WorstOf(journeys).arrives() ? kExitHolds : kExitFails;
}

}  // namespace

Command TraceCommand() {
  return {
      .name = "trace",
      .summary = "Follow one route or multicast tree, hop by hop",
      .options = Joined(
          {{EvidenceOption(),
            {.name = "--from",
             .value = "PORT",
             .help = "The source: a LID, a GUID, a node's name, a server or a host list",
             .required = true},
            {.name = "--to",
             .value = "PORT",
             .help = "The destination: likewise, or an MLID or MGID",
             .required = true},
            {.name = "--sl", .value = "N", .help = "Send on this SL, whatever the evidence says"},
            {.name = "--json",
             .value = "FILE",
             .help = "Write the hops as JSON; - is standard output",
             .writes = Writes::kReport}},
           RoutingOptionList()}),
      .run = Run};
}

}  // namespace ibverify
