#include <algorithm>
#include <ostream>

#include "src/fabric/input_error.h"
#include "verify/cli/load.h"
#include "verify/cli/options/area_options.h"
#include "verify/cli/trace/journey.h"
#include "verify/cli/trace/port_finder.h"

namespace ibverify {
namespace {

Journey TraceRoute(const Evidence& evidence, const PortFinder& ports, PortId source,
                   const std::string& to, std::optional<unsigned> sl) {
  const Fabric& fabric = RequireRoutes(evidence);
  const PortId destination = ports.Find(to);
  Lid lid = fabric.topology.port(destination).lid;
  if (lid == kNoLid) throw InputError(fabric.topology.PortName(destination) + " has no LID");
  // Each LID of an LMC range has its own route.
  const uint64_t number = ParseAddress(to).value_or(0);
  if (number > Raw(lid) && number < Raw(lid) + fabric.topology.port(destination).lid_count()) {
    lid = static_cast<Lid>(number);
  }
  return FollowRoute(fabric, source, lid, sl);
}

// The MLID that `to` names, itself or by an MGID; none if it names a port.
std::optional<Mlid> MlidNamed(const std::string& to, const Membership* membership) {
  if (const uint64_t number = ParseAddress(to).value_or(0); IsMlid(number))
    return static_cast<Mlid>(number);
  const std::optional<Gid> gid = ParseGid(to);
  if (!gid || !IsMulticast(*gid)) return std::nullopt;
  if (membership == nullptr) throw InputError("an MGID needs the groups: add opensm-sa.dump");
  const auto group = std::ranges::find(membership->groups, *gid, &Group::mgid);
  if (group == membership->groups.end()) throw InputError("no group has the MGID " + Name(*gid));
  return group->mlid;
}

Journey TraceTree(const Evidence& evidence, PortId source, Mlid mlid, std::optional<unsigned> sl) {
  const auto* tables = evidence.Find<MulticastTables>();
  if (tables == nullptr) {
    throw InputError(
        "the evidence has no multicast tables: add opensm.mcfdbs or dump_fts -M output");
  }
  std::optional<std::span<const Group>> groups;
  if (const auto* membership = evidence.Find<Membership>()) {
    const std::span<const Group> sharing = membership->GroupsOf(mlid);
    if (!sl && !sharing.empty()) sl = sharing.front().sl;
    if (membership->members_known) groups = sharing;
  }
  return FollowTree(*evidence.fabric, *tables, source, mlid, groups, sl);
}

int Run(const Arguments& arguments, Console& console) {
  const std::optional<unsigned> sl = arguments.Whole("--sl", kSlCount - 1);
  const Evidence evidence = LoadEvidence(arguments.All("EVIDENCE"), arguments, console);
  const Topology& topology = RequireTopology(evidence).topology;
  const PortFinder ports(topology);
  const PortId source = ports.Find(*arguments.Text("--from"));
  const std::string to = *arguments.Text("--to");
  const std::optional<Mlid> mlid = MlidNamed(to, evidence.Find<Membership>());
  const Journey journey =
      mlid ? TraceTree(evidence, source, *mlid, sl) : TraceRoute(evidence, ports, source, to, sl);

  const std::optional<std::string> json = arguments.Text("--json");
  if (json && json != "-") console.outputs.Write(*json, RenderJourneyJson(topology, journey));
  console.out << (json == "-" ? RenderJourneyJson : RenderJourney)(topology, journey);
  return journey.arrives() ? kExitHolds : kExitFails;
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
             .help = "The source: a LID, a GUID or a node's name",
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
