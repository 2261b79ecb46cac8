#include "verify/routing/credit/turn_finder.h"

#include <algorithm>

#include "verify/routing/survey/route_survey.h"

namespace ibverify {
namespace {

bool MaySend(const Forwarding& forwarding, PortId exit, Lid lid) {
  const Port& port = forwarding.topology().port(exit);
  return forwarding.fabric().unicast->Get(port.node, lid) == port.number ||
         (forwarding.GroupsOf(port.node) != nullptr &&
          forwarding.HopsAt(port.node, lid).From(0).Has(port.number));
}

// By state: the fewest links before some branch takes the turn. kNone where none does, or where
// any branch fails.
std::vector<uint32_t> LinksToTurn(const Fabric& fabric, const BranchGraph& graph, unsigned sl,
                                  Channel held, Channel wanted) {
  const auto takes = [&](BranchGraph::StateId id, const BranchGraph::Hop& hop, Channel channel) {
    return hop.exit == channel.port &&
           CreditVl(fabric, VlMapAt(fabric, graph[id].input, hop.exit), sl) == channel.vl;
  };
  std::vector<uint32_t> links(graph.size(), kNone);
  for (const BranchGraph::StateId id : graph.order()) {
    if (graph[id].fault != Fault::kNothing) continue;
    for (const BranchGraph::Hop& hop : graph.HopsOf(id)) {
      if (hop.to == kNone) continue;
      if (links[hop.to] != kNone) links[id] = std::min(links[id], links[hop.to] + 1);
      const auto turns = [&](const BranchGraph::Hop& next) { return takes(hop.to, next, wanted); };
      if (takes(id, hop, held) && std::ranges::any_of(graph.HopsOf(hop.to), turns)) links[id] = 0;
    }
  }
  return links;
}

}  // namespace

TurnFinder::Search::Search(const Fabric& fabric, unsigned plane, Forwarding::Groups groups)
    : forwarding(fabric, plane, groups),
      graph(forwarding),
      destinations(forwarding.Destinations()) {
  std::erase_if(destinations, [](const Destination& each) { return each.lid == kNoLid; });
  for (const Forwarding::Ingress& ingress : forwarding.ingresses()) {
    for (const PortId port : ingress.senders) sources.push_back(forwarding.DestinationAt(port, {}));
  }
  for (NodeId at = 0; at < fabric.topology.switch_count(); ++at) {
    sources.push_back(forwarding.DestinationAt(fabric.topology.PortOf(at, 0), {}));
  }
}

std::optional<TurnCause> TurnFinder::Search::FindTo(const Destination& destination, uint8_t traffic,
                                                    Channel held, Channel wanted) {
  const Fabric& fabric = forwarding.fabric();
  std::vector<std::pair<PortId, SlMask>> senders;
  SlMask all_sls = 0;
  for (const Destination& source : sources) {
    if (source.port == destination.port) continue;
    if (TrafficBetween(source.kind, destination.kind) != traffic) continue;
    const SlMask sls = SlsOf(fabric, source.port, destination.lid);
    if (forwarding.BlameForSending(source.port, sls)) continue;
    senders.emplace_back(source.port, sls);
    all_sls |= sls;
  }
  std::optional<TurnCause> cause;
  uint32_t nearest = kNone;
  ForEachBit(all_sls, [&](unsigned sl) {
    graph.SetDestination(destination, fabric.path_sls ? std::optional(sl) : std::nullopt);
    for (const auto& [source, sls] : senders) {
      if ((sls >> sl & 1) != 0) graph.Enter(source);
    }
    const std::vector<uint32_t> links = LinksToTurn(fabric, graph, sl, held, wanted);
    for (const auto& [source, sls] : senders) {
      if ((sls >> sl & 1) == 0 || links[graph.Enter(source)] >= nearest) continue;
      nearest = links[graph.Enter(source)];
      cause = {source, destination.lid, sl, forwarding.has_groups()};
    }
  });
  return cause;
}

std::optional<TurnCause> TurnFinder::Search::Find(uint8_t traffic, Channel held, Channel wanted) {
  if (forwarding.graph().next_switch()[held.port] == kNone) return std::nullopt;
  for (const Destination& destination : destinations) {
    if (traffic == kDataTraffic && destination.kind == Destination::Kind::kSwitch) continue;
    if (!MaySend(forwarding, held.port, destination.lid) ||
        !MaySend(forwarding, wanted.port, destination.lid)) {
      continue;
    }
    if (const auto cause = FindTo(destination, traffic, held, wanted)) return cause;
  }
  return std::nullopt;
}

TurnFinder::TurnFinder(const Fabric& fabric, uint8_t traffic) : traffic_(traffic) {
  if (!fabric.unicast) return;
  for (const unsigned plane : PlanesOf(fabric.topology)) {
    searches_.emplace_back(fabric, plane, Forwarding::Groups::kIgnored);
    if (!fabric.groups.empty())
      searches_.emplace_back(fabric, plane, Forwarding::Groups::kFollowed);
  }
}

std::optional<TurnCause> TurnFinder::Find(Channel held, Channel wanted) {
  for (Search& search : searches_) {
    for (const uint8_t traffic : {kDataTraffic, kManagementTraffic}) {
      if ((traffic_ & traffic) == 0) continue;
      if (const auto cause = search.Find(traffic, held, wanted)) return cause;
    }
  }
  return std::nullopt;
}

}  // namespace ibverify
