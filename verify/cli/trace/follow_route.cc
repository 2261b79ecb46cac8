#include <algorithm>
#include <tuple>

#include "src/fabric/route_walk.h"
#include "verify/cli/trace/journey.h"
#include "verify/evidence/result.h"

namespace ibverify {
namespace {

std::pair<std::string_view, std::string> Explain(const Fabric& fabric, const Walk& walk,
                                                 PortId source, Lid lid) {
  const Topology& topology = fabric.topology;
  const std::string last = topology.NodeName(walk.last);
  const unsigned port = topology.IsSwitch(walk.last) ? fabric.unicast->Get(walk.last, lid)
                                                     : topology.port(source).number;
  switch (walk.fate) {
    case Fate::kDelivered:
      break;
    case Fate::kNoEntry:
      return {"no-entry", fmt::format("{} has no entry for {}", last, topology.LidName(lid))};
    case Fate::kUncabled:
      return {"uncabled", fmt::format("{} sends it to port {}, which has no cable", last, port)};
    case Fate::kInactive:
      return {"inactive",
              fmt::format("{} sends it to port {}, whose link is not Active", last, port)};
    case Fate::kMisdelivered:
      return {"misdelivered",
              fmt::format("it ends at {}, on a port that is not lid {}", last, lid)};
    case Fate::kLoop:
      return {"loop", fmt::format("it comes back to {}, and loops", last)};
  }
  return {"delivered", fmt::format("delivered in {}", Count(walk.exits.size(), "hop"))};
}

}  // namespace

bool Journey::Take(const Fabric& fabric, PortNum input, Hop hop) {
  const bool on_wire = fabric.topology.port(hop.exit).cabled();
  if (const auto map =
          fabric.sl2vl && on_wire ? fabric.sl2vl->Get(input, hop.exit) : std::nullopt) {
    for (const unsigned sl : sls) hop.vls.push_back(map->Vl(sl));
  }
  const bool dropped = std::ranges::find(hop.vls, kManagementVl) != hop.vls.end();
  if (dropped) hop.remark = "dropped on VL15";
  hops.push_back(std::move(hop));
  return !dropped;
}

Journey FollowRoute(const Fabric& fabric, PortId source, Lid lid, std::optional<unsigned> sl) {
  const Topology& topology = fabric.topology;
  Journey journey{.source = source, .lid = Raw(lid), .destination = topology.PortAt(lid)};
  const SlMask sls = sl ? 1U << *sl : fabric.path_sls ? fabric.path_sls->Get(source, lid) : 0;
  for (unsigned each = 0; each < kSlCount; ++each) {
    if (sls >> each & 1) journey.sls.push_back(each);
  }
  if (!fabric.adaptive_routing.empty()) {
    journey.notes.emplace_back("adaptive routing is on; this is the static route");
  }
  if (source == journey.destination && source >= topology.switch_port_count()) {
    journey.summary = "delivered inside the adapter";
    return journey;
  }

  const Walk walk = WalkRoute(topology, *fabric.unicast, source, lid);
  std::tie(journey.fate, journey.summary) = Explain(fabric, walk, source, lid);
  PortNum input = 0;
  for (const PortId exit : walk.exits) {
    if (!journey.Take(fabric, input, {exit, static_cast<unsigned>(journey.hops.size())})) {
      journey.fate = "vl15";
      journey.summary =
          fmt::format("{} maps its SL to VL15, which drops it", topology.PortName(exit));
      break;
    }
    input = topology.port(topology.port(exit).peer).number;
  }
  return journey;
}

}  // namespace ibverify
