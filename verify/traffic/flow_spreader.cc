#include "verify/traffic/flow_spreader.h"

#include <algorithm>

#include "verify/forwarding/destination_classes.h"
#include "verify/traffic/pattern_engine.h"

namespace ibverify {
namespace {

bool SlsChangeBranches(const Forwarding& plane, SlMask sls) {
  if ((plane.dropped_sls() & sls) != 0) return true;
  bool differs = false;
  for (NodeId at = 0; plane.fabric().path_sls && at < plane.graph().switch_count(); ++at) {
    ForEachBit(sls,
               [&](unsigned sl) { differs |= plane.GroupsOf(at, 1U << sl) != plane.GroupsOf(at); });
  }
  return differs;
}

// Splits the kinds so that two hosts stay of one only if `label` gives them the same.
template <class Label>
void Split(std::span<const PortId> hosts, std::vector<uint32_t>& kinds, Label label) {
  absl::flat_hash_map<std::pair<uint32_t, uint64_t>, uint32_t> numbers;
  for (const PortId host : hosts) {
    kinds[host] = numbers.try_emplace({kinds[host], label(host)}, numbers.size()).first->second;
  }
}

}  // namespace

HostKinds::HostKinds(const Fabric& fabric, std::span<const PortId> hosts)
    : as_source_(fabric.topology.ports().size()), as_destination_(as_source_.size()) {
  const SlMask sls = SlsInUse(fabric);
  for (const unsigned plane : PlanesOf(fabric.topology)) {
    by_sl_ |= SlsChangeBranches(planes_.emplace_back(fabric, plane), sls);
  }
  if (fabric.path_sls && sls != 0) any_sl_ = std::countr_zero(sls);
  if (by_sl_) {
    for (const PortId host : hosts) as_source_[host] = as_destination_[host] = host;
    return;
  }
  for (const Forwarding& plane : planes_) Refine(plane, hosts);
}

void HostKinds::Refine(const Forwarding& plane, std::span<const PortId> hosts) {
  const Topology& topology = plane.topology();
  std::vector<Destination> destinations;
  std::vector<PortId> senders;
  for (const PortId host : hosts) {
    const PortId port = plane.OnThisPlane(host);
    if (port == kNone || plane.graph().SwitchOf(port) == kNone) continue;
    destinations.push_back(plane.DestinationAt(port, topology.port(port).lid));
    senders.push_back(port);
  }
  // Where packets can turn back, it matters which port they came in by, and which is static.
  absl::flat_hash_map<PortId, PortId> first_of_class;
  std::vector<bool> turns_back(topology.switch_count());
  BranchGraph graph(plane);
  const DestinationClasses classes(plane, std::move(destinations), /*ignore_sls=*/true);
  for (const std::vector<Destination>& members : classes.adaptive) {
    graph.SetDestination(members.front(), any_sl_);
    for (const PortId sender : senders) graph.Enter(sender);
    for (const NodeId at : graph.switches_with_turns_back()) turns_back[at] = true;
    for (const Destination& member : members) {
      if (!HasSameBranches(plane, graph, members.front(), member)) continue;
      first_of_class[member.port] = members.front().port;
    }
  }
  Split(hosts, as_source_, [&](PortId host) {
    const PortId port = plane.OnThisPlane(host);
    const NodeId at = port == kNone ? kNone : plane.graph().SwitchOf(port);
    const bool like_its_switch =
        at != kNone && !turns_back[at] && topology.port(port).lid != kNoLid;
    return like_its_switch ? topology.PortOf(at, 0) : port;
  });
  Split(hosts, as_destination_, [&](PortId host) {
    const PortId port = plane.OnThisPlane(host);
    const auto found = first_of_class.find(port);
    return found == first_of_class.end() ? port : found->second;
  });
}

FlowSpreader::FlowSpreader(const HostKinds& kinds) : kinds_(kinds) {
  for (const Forwarding& plane : kinds.planes()) planes_.emplace_back(plane);
}

std::shared_ptr<const Spread> FlowSpreader::Of(Flow flow) {
  constexpr size_t kMostSharesKept = 4 << 20;
  constexpr size_t kOverheadInShares = 16;
  if (known_shares_ > kMostSharesKept) {
    known_.clear();
    known_shares_ = 0;
  }
  auto& known = known_[{kinds_.AsSource(flow.from), kinds_.AsDestination(flow.to)}];
  if (known != nullptr) return known;
  Spread spread;
  bool on_any_plane = false;
  for (Plane& plane : planes_) {
    const Flow here{plane.forwarding.OnThisPlane(flow.from), plane.forwarding.OnThisPlane(flow.to)};
    if (here.from == kNone || here.to == kNone) continue;
    on_any_plane = true;
    spread.lost |= !AddPlane(plane, here, spread);
  }
  if (spread.lost || !on_any_plane) spread = {.lost = true};
  known_shares_ += spread.shares.size() + kOverheadInShares;
  return known = std::make_shared<const Spread>(std::move(spread));
}

bool FlowSpreader::AddPlane(Plane& plane, Flow flow, Spread& spread) {
  const Forwarding& forwarding = plane.forwarding;
  const Lid lid = forwarding.topology().port(flow.to).lid;
  if (lid == kNoLid || forwarding.topology().port(flow.from).lid == kNoLid ||
      forwarding.graph().SwitchOf(flow.from) == kNone) {
    return false;
  }
  const auto send = [&](std::optional<unsigned> sl, uint32_t amount) {
    if (const std::pair target(flow.to, sl); std::exchange(plane.aimed_at, target) != target) {
      plane.graph.SetDestination(forwarding.DestinationAt(flow.to, lid), sl);
    }
    const BranchGraph::StateId start = plane.graph.Enter(flow.from);
    if (plane.graph[start].fault != Fault::kNothing) return false;
    Divide(plane.graph, start, amount, spread);
    return true;
  };
  if (!kinds_.by_sl()) return send(kinds_.any_sl(), Spread::kWhole);
  const SlMask sls = SlsOf(forwarding.fabric(), flow.from, lid);
  if (forwarding.BlameForSending(flow.from, sls)) return false;
  if (!forwarding.fabric().path_sls || sls == 0) return send(std::nullopt, Spread::kWhole);
  bool arrives = true;
  ForEachBit(sls, [&](unsigned sl) { arrives &= send(sl, Spread::kWhole / std::popcount(sls)); });
  return arrives;
}

// A state has more links to go than any that it forwards to, so that is the order to take them in.
void FlowSpreader::Divide(const BranchGraph& graph, BranchGraph::StateId start, uint32_t amount,
                          Spread& spread) {
  amounts_.resize(std::max(amounts_.size(), graph.size()));
  by_links_.resize(std::max<size_t>(by_links_.size(), graph[start].links + 1));
  amounts_[start] = amount;
  by_links_[graph[start].links].push_back(start);
  for (uint32_t links = graph[start].links + 1; links-- > 0; by_links_[links].clear()) {
    for (const BranchGraph::StateId id : by_links_[links]) {
      const uint32_t share = std::exchange(amounts_[id], 0) / graph[id].hop_count;
      for (const BranchGraph::Hop& hop : graph.HopsOf(id)) {
        if (hop.to == kNone || share == 0) continue;
        spread.shares.push_back({hop.exit, share});
        if (amounts_[hop.to] == 0) by_links_[graph[hop.to].links].push_back(hop.to);
        amounts_[hop.to] += share;
      }
    }
  }
}

}  // namespace ibverify
