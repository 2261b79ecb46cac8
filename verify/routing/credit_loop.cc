#include "verify/routing/credit_loop.h"

#include <deque>

#include "src/fabric/route_walk.h"
#include "verify/evidence/witness.h"
#include "verify/routing/explain.h"
#include "verify/routing/fingerprint.h"
#include "verify/routing/lanes.h"

namespace ibverify {
namespace {

// Longer cycles than this come only from large rings, where every turn is like the last.
constexpr size_t kMostTurnsShown = 64;

std::optional<TurnCause> TakesTurn(const Fabric& fabric, PortId source, Lid lid, Channel held,
                                   Channel wanted) {
  const Walk walk = WalkRoute(fabric.topology, *fabric.unicast, source, lid);
  if (walk.fate != Fate::kDelivered) return std::nullopt;
  const SlMask sls = SlsOf(fabric, source, lid);
  std::optional<TurnCause> cause;
  VlMap last;
  for (size_t i = 0; i < walk.exits.size(); ++i) {
    const VlMap map = MapAt(fabric, i == 0 ? kNone : walk.exits[i - 1], walk.exits[i]);
    if ((DroppedBy(map) & sls) != 0) return std::nullopt;
    for (unsigned sl = 0; walk.exits[i] == wanted.port && !cause && sl < kSlCount; ++sl) {
      if ((sls >> sl & 1) != 0 && LaneOf(fabric, last, sl) == held.vl &&
          LaneOf(fabric, map, sl) == wanted.vl) {
        cause = {source, lid, sl};
      }
    }
    last = map;
  }
  return cause;
}

// Tries the end ports whose packets for `lid` pass through the turn, nearest first.
std::optional<TurnCause> SearchUpstream(const Fabric& fabric, Lid lid, Channel held,
                                        Channel wanted) {
  const Topology& topology = fabric.topology;
  const NodeId start = topology.port(held.port).node;
  // The switches upstream of one whose route arrives form a tree.
  if (WalkRoute(topology, *fabric.unicast, topology.PortOf(start, 0), lid).fate !=
      Fate::kDelivered) {
    return std::nullopt;
  }
  for (std::deque<NodeId> pending{start}; !pending.empty(); pending.pop_front()) {
    for (const Port& port : topology.PortsOf(pending.front())) {
      if (!port.cabled()) continue;
      const Port& peer = topology.port(port.peer);
      if (topology.IsSwitch(peer.node)) {
        if (fabric.unicast->Get(peer.node, lid) == peer.number) pending.push_back(peer.node);
      } else if (const auto cause = TakesTurn(fabric, port.peer, lid, held, wanted)) {
        return cause;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<TurnCause> FindTurnCause(const Fabric& fabric, Channel held, Channel wanted) {
  if (!fabric.unicast) return std::nullopt;
  const Topology& topology = fabric.topology;
  const Port& first = topology.port(held.port);
  const Port& second = topology.port(wanted.port);
  for (Lid lid{1}; lid <= topology.top_lid(); lid = lid + 1) {
    if (fabric.unicast->Get(first.node, lid) != first.number ||
        fabric.unicast->Get(second.node, lid) != second.number) {
      continue;
    }
    const PortId owner = topology.PortAt(lid);
    if (owner == kNone || owner < topology.switch_port_count()) continue;
    if (const auto cause = SearchUpstream(fabric, lid, held, wanted)) return cause;
  }
  return std::nullopt;
}

Witness DescribeCreditLoop(const Fabric& fabric, std::span<const Channel> cycle,
                           const std::function<std::string(Channel, Channel)>& other_cause) {
  const Topology& topology = fabric.topology;
  const auto name = [&](Channel channel) {
    return topology.PortName(channel.port) +
           (fabric.path_sls ? fmt::format(" VL{}", channel.vl) : "");
  };
  Witness witness;
  uint64_t fingerprint = 0;
  for (size_t i = 0; i < cycle.size(); ++i) {
    const Channel held = cycle[i];
    const Channel wanted = cycle[(i + 1) % cycle.size()];
    const Place place = witness.places.emplace_back(PlaceOf(topology, held.port));
    fingerprint += Fingerprint(Raw(place.node), place.port * kSlCount + held.vl);
    if (i >= kMostTurnsShown) continue;
    std::string why;
    if (const auto cause = FindTurnCause(fabric, held, wanted)) {
      why = fmt::format("{} sends to {}", topology.PortName(cause->source),
                        topology.LidName(cause->lid));
      if (fabric.path_sls) why += fmt::format(" on SL {}", cause->sl);
      if (witness.trace.empty())
        witness.trace = TraceArguments(topology, cause->source, cause->lid);
    } else if (other_cause) {
      why = other_cause(held, wanted);
    }
    witness.steps.push_back(fmt::format("{} waits for {}{}", name(held), name(wanted),
                                        why.empty() ? "" : ", as " + why));
  }
  if (cycle.size() > kMostTurnsShown) {
    witness.steps.push_back("and " + Count(cycle.size() - kMostTurnsShown, "more turn"));
  }
  witness.key = fmt::format("cycle {} #{:016x}", topology.PortKey(cycle.front().port), fingerprint);
  witness.text = fmt::format("{} can wait for each other forever, from {} on",
                             Count(cycle.size(), "link"), name(cycle.front()));
  return witness;
}

void QualifyCreditVerdict(const Fabric& fabric, Result& result) {
  if (result.status == Status::kFail && !fabric.path_sls) {
    result.advice =
        "This assumes one VL. If the routing engine spreads paths over SLs (lash, dfsssp, nue, "
        "torus-2QoS), add a path SL file and the SL2VL dump to the evidence: `ibverify snapshot` "
        "saves both.";
  }
  if (result.status != Status::kPass || fabric.adaptive_routing.empty()) return;
  result.status = Status::kWarn;
  result.summary = "the static tables have no credit loop, but adaptive routing is on";
  result.witnesses = {{.text = fabric.adaptive_routing +
                               " shows adaptive routing, whose other ports were not checked",
                       .key = "adaptive-routing",
                       .violations = 0}};
}

}  // namespace ibverify
