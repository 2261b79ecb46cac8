#include "verify/routing/survey/adaptive_surveyor.h"

#include <algorithm>

#include "verify/forwarding/destination_classes.h"

namespace ibverify {

using Kind = Destination::Kind;

AdaptiveSurveyor::AdaptiveSurveyor(const Forwarding& forwarding, const DistancesToHosts& distances)
    : forwarding_(forwarding),
      fabric_(forwarding.fabric()),
      all_distances_(distances),
      totals_(fabric_.topology),
      loaded_in_(fabric_.topology.switch_port_count()) {}

void AdaptiveSurveyor::Survey(std::vector<Destination> members) {
  for (std::span<Destination> left = members; !left.empty();) {
    SendAll(left.front());
    // A class has several members only where no SL is given.
    const auto others = std::stable_partition(left.begin() + 1, left.end(), [&](auto& other) {
      return HasSameBranches(forwarding_, BranchesOn(kSlNotGiven).graph, destination_, other);
    });
    Count({left.begin(), others});
    left = {others, left.end()};
  }
}

AdaptiveSurveyor::SlBranches& AdaptiveSurveyor::BranchesOn(unsigned sl) {
  if ((sls_in_use_ >> sl & 1) == 0) [[unlikely]] {
    sls_in_use_ |= 1U << sl;
    if (!by_sl_[sl]) by_sl_[sl].emplace(forwarding_);
    by_sl_[sl]->graph.SetDestination(destination_,
                                     sl == kSlNotGiven ? std::nullopt : std::optional(sl));
    by_sl_[sl]->flows.clear();
  }
  return *by_sl_[sl];
}

void AdaptiveSurveyor::SendAll(const Destination& destination) {
  destination_ = destination;
  sls_in_use_ = 0;
  shortest_links_ = 0;
  lost_.clear();
  detours_.clear();
  forwarding_.Prefetch(destination.lid);
  for (const Forwarding::Ingress& ingress : forwarding_.ingresses()) SendFrom(ingress);
  if (destination.kind != Kind::kHost) return;
  for (NodeId at = 0; at < forwarding_.graph().switch_count(); ++at) {
    Send(fabric_.topology.PortOf(at, 0), kManagementTraffic, 0);
  }
}

void AdaptiveSurveyor::SendFrom(const Forwarding::Ingress& ingress) {
  const uint8_t from_hosts = TrafficBetween(Kind::kHost, destination_.kind);
  const uint8_t from_others = TrafficBetween(Kind::kAggregationNode, destination_.kind);
  if (!forwarding_.sls_matter() && ingress.host_count > 0) {
    // All senders fare alike unless the switch may send the packet to one of them.
    BranchGraph& graph = BranchesOn(kSlNotGiven).graph;
    const BranchGraph::State& state = graph[graph.Enter(ingress.senders.front())];
    if (!state.by_arrival && state.hop_count == state.onward.size() &&
        ingress.at != destination_.home) {
      return Send(ingress.senders.front(), from_hosts, ingress.host_count);
    }
  }
  for (uint32_t i = 0; i < ingress.senders.size(); ++i) {
    const bool is_host = i < ingress.host_count;
    if (ingress.senders[i] == destination_.port || (!is_host && from_others == 0)) continue;
    Send(ingress.senders[i], is_host ? from_hosts : from_others, is_host);
  }
}

// `source` stands for `hosts` hosts, or is no host itself.
void AdaptiveSurveyor::Send(PortId source, uint8_t traffic, uint32_t hosts) {
  const SlMask sls = SlsOf(fabric_, source, destination_.lid);
  const uint32_t graphs = fabric_.path_sls && sls != 0 ? sls : 1U << kSlNotGiven;
  Blame blame;
  if (destination_.kind != Kind::kSwitch) blame = forwarding_.BlameForSending(source, sls);
  SlBranches* longest = nullptr;
  StateId longest_start = 0;
  ForEachBit(graphs, [&](unsigned sl) {
    SlBranches& branches = BranchesOn(sl);
    const StateId start = branches.graph.Enter(source);
    const Fault fault = branches.graph[start].fault;
    // What is dropped on SL 0 says nothing of a path whose SL the path SLs leave out.
    if (IsWorse(fault, blame.fault()) && (sls != 0 || fault != Fault::kManagementVl)) {
      blame = branches.graph.BlameOf(start);
    }
    if (longest == nullptr || branches.graph[start].links > longest->graph[longest_start].links) {
      longest = &branches;
      longest_start = start;
    }
  });
  if (blame) {
    if (hosts > 0) lost_.push_back({blame, source, hosts});
    return;
  }
  ForEachBit(graphs, [&](unsigned sl) {
    SlBranches& branches = *by_sl_[sl];
    branches.flows.resize(branches.graph.size());
    branches.flows[branches.graph.Enter(source)].traffic |= sls == 0 ? kManagementTraffic : traffic;
  });
  if (hosts == 0 || destination_.kind != Kind::kHost) return;
  if (sls == 0) totals_.NoteMissingSl(fabric_.topology, source, destination_.lid);
  Arrive(source, hosts, *longest, longest_start);
}

void AdaptiveSurveyor::Arrive(PortId source, uint32_t pairs, SlBranches& longest, StateId start) {
  const BranchGraph& graph = longest.graph;
  const std::span<const uint16_t> distances = all_distances_.To(destination_.home);
  longest.flows[start].shares += uint64_t{pairs} << LinkLoad::kShareBits;
  totals_.max_hops = std::max(totals_.max_hops, graph[start].links + 2);
  shortest_links_ += uint64_t{pairs} * distances[graph[start].at];
  if (graph[start].fault != Fault::kNothing || graph[start].links == distances[graph[start].at]) {
    return;
  }
  // Blames the first switch on the longest branch that sends it no closer.
  StateId id = start;
  while (distances[graph[graph.WorstHop(id).to].at] < distances[graph[id].at]) {
    id = graph.WorstHop(id).to;
  }
  detours_.push_back({{Fault::kDetour, graph.WorstHop(id).exit}, source, pairs});
}

void AdaptiveSurveyor::Count(std::span<const Destination> destinations) {
  for (const Destination& destination : destinations) {
    for (const auto& [blame, source, count] : lost_) {
      totals_.LostTo(destination).Add(blame, destination, source, count);
    }
    for (const auto& [blame, source, count] : detours_) {
      totals_.detours.Add(blame, destination, source, count);
    }
  }
  totals_.shortest_links += shortest_links_ * destinations.size();
  ++round_;
  ForEachBit(sls_in_use_, [&](unsigned sl) { AddUpLinks(sl, destinations.size()); });
}

// Passes each state's traffic on to the next ones, sources first.
void AdaptiveSurveyor::AddUpLinks(unsigned sl, uint32_t destinations) {
  auto& [graph, flows] = *by_sl_[sl];
  flows.resize(graph.size());
  DependencyGraph& management =
      sl == kSlNotGiven && fabric_.path_sls ? totals_.management_without_sls : totals_.management;
  for (auto id = graph.order().rbegin(); id != graph.order().rend(); ++id) {
    const Flow flow = flows[*id];
    if (flow.traffic == 0) continue;
    AddDependencies(sl, *id,
                    (flow.traffic & kDataTraffic) != 0 ? totals_.dependencies : management);
    // Rounded up, so that no link that pairs use seems to be idle.
    const uint64_t share = (flow.shares + graph[*id].hop_count - 1) / graph[*id].hop_count;
    for (const BranchGraph::Hop& hop : graph.HopsOf(*id)) {
      if (hop.to == kNone) continue;
      flows[hop.to].traffic |= flow.traffic;
      if (share == 0) continue;
      flows[hop.to].shares += share;
      LinkLoad& load = totals_.loads[hop.exit];
      load.shares += share * destinations;
      if (std::exchange(loaded_in_[hop.exit], round_) != round_) load.destinations += destinations;
    }
  }
}

void AdaptiveSurveyor::AddDependencies(unsigned sl, StateId from, DependencyGraph& dependencies) {
  const BranchGraph& graph = by_sl_[sl]->graph;
  if (sl == kSlNotGiven) {
    const DependencyGraph::VlPair on_one_vl = dependencies.Between(0, 0);
    for (const BranchGraph::Hop& hop : graph.HopsOf(from)) {
      if (hop.to != kNone) on_one_vl.AddAll(hop.exit, graph[hop.to].onward);
    }
    return;
  }
  const auto channel = [&](StateId id, const BranchGraph::Hop& hop) {
    return Channel{hop.exit, VlMapAt(fabric_, graph[id].input, hop.exit).Vl(sl)};
  };
  for (const BranchGraph::Hop& hop : graph.HopsOf(from)) {
    if (hop.to == kNone) continue;
    const Channel held = channel(from, hop);
    for (const BranchGraph::Hop& next : graph.HopsOf(hop.to)) {
      if (next.to == kNone) continue;
      const Channel wanted = channel(hop.to, next);
      if (graph[hop.to].by_arrival) {
        dependencies.Add(held, wanted);
      } else {
        // Such a state has one VL for all its links.
        dependencies.Between(held.vl, wanted.vl).AddAll(held.port, graph[hop.to].onward);
        break;
      }
    }
  }
}

}  // namespace ibverify
