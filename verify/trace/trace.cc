#include "verify/trace/trace.h"

#include <algorithm>

#include "src/fabric/input_error.h"
#include "verify/evidence/result.h"
#include "verify/trace/follow_route.h"
#include "verify/trace/follow_tree.h"
#include "verify/trace/port_finder.h"

namespace ibverify {
namespace {

void RequireFewEnough(uint64_t journeys) {
  if (journeys <= kMostJourneys) return;
  throw InputError(
      fmt::format("this would trace {}, and the limit is {}: `ibverify check` judges all pairs",
                  Count(journeys, "route"), Grouped(kMostJourneys)));
}

// Each LID of an LMC range has its own route.
Lid LidMeant(const Topology& topology, PortId destination, const std::string& to) {
  const Port& port = topology.port(destination);
  const uint64_t number = ParseAddress(to).value_or(0);
  const bool in_range = number > Raw(port.lid) && number < Raw(port.lid) + port.lid_count();
  return in_range ? static_cast<Lid>(number) : port.lid;
}

std::vector<Journey> TraceRoutes(const Fabric& fabric, std::span<const PortId> sources,
                                 std::span<const PortId> destinations,
                                 const TraceOptions& options) {
  const Topology& topology = fabric.topology;
  if (!fabric.unicast) {
    throw InputError("the evidence has no forwarding tables: add opensm.fdbs or dump_fts output");
  }
  if (const NodeId at = SwitchWithUnknownTables(fabric); at != kNone) {
    throw InputError(topology.NodeName(at) +
                     " forwards by private tables, which are not given: add ibdiagnet2.far");
  }
  RequireFewEnough(sources.size() * destinations.size());
  const bool one_pair = sources.size() * destinations.size() == 1;
  RouteFollower follower(fabric);
  std::vector<Journey> journeys;
  for (const PortId source : sources) {
    for (const PortId destination : destinations) {
      if (source == destination && !one_pair) continue;
      if (const Lid lid = LidMeant(topology, destination, options.to); lid != kNoLid) {
        journeys.push_back(follower.Follow(source, lid, options.sl));
        continue;
      }
      const std::string no_lid = topology.PortName(destination) + " has no LID";
      if (destinations.size() == 1) throw InputError(no_lid);
      journeys.push_back({.source = source,
                          .destination = destination,
                          .fate = Name(Fault::kNoLid),
                          .summary = no_lid});
    }
  }
  if (const Journey& worst = WorstOf(journeys); !worst.arrives() && HasPrivateTables(fabric)) {
    throw InputError(
        "switches have several private tables, and which one a packet meets is not known. If it "
        "could meet any: " +
        worst.summary);
  }
  return journeys;
}

// The MLID that `to` names, itself or by an MGID; none if it names ports.
std::optional<Mlid> MlidNamed(const std::string& to, const Membership* membership) {
  if (const uint64_t number = ParseAddress(to).value_or(0); IsMlid(number)) {
    return static_cast<Mlid>(number);
  }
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

}  // namespace

std::vector<Journey> Trace(const Evidence& evidence, const TraceOptions& options) {
  const PortFinder finder(evidence.fabric->topology);
  if (const std::optional<Mlid> mlid = MlidNamed(options.to, evidence.Find<Membership>())) {
    return {TraceTree(evidence, finder.Find(options.from), *mlid, options.sl)};
  }
  const std::vector<PortId> sources = finder.FindAll(options.from);
  return TraceRoutes(*evidence.fabric, sources, finder.FindAll(options.to), options);
}

}  // namespace ibverify
