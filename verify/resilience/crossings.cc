#include "verify/resilience/crossings.h"

#include <boost/dynamic_bitset.hpp>
#include <map>

#include "verify/resilience/follow_routes.h"

namespace ibverify {
namespace {

using StateId = BranchGraph::StateId;
using Bits = boost::dynamic_bitset<uint64_t>;  // Of Forwarding::ingresses().

Crossings NoCrossings(const Topology& topology) {
  return {.by_port = std::vector<uint64_t>(topology.switch_port_count()),
          .by_switch = std::vector<uint64_t>(topology.switch_count())};
}

class CrossingTally {
 public:
  explicit CrossingTally(const Forwarding& forwarding)
      : crossings(NoCrossings(forwarding.topology())),
        forwarding_(&forwarding),
        ingress_at_(forwarding.graph().switch_count(), kNone),
        switch_seen_(forwarding.graph().switch_count()),
        cable_seen_(forwarding.topology().switch_port_count()) {
    const auto ingresses = forwarding.ingresses();
    for (uint32_t i = 0; i < ingresses.size(); ++i) {
      ingress_at_[ingresses[i].at] = i;
      ForEachBit(ingresses[i].host_count, [&](unsigned bit) {
        with_count_bit_.try_emplace(bit, ingresses.size()).first->second.set(i);
      });
    }
  }

  void Add(const Destination& destination, RouteTree& tree) {
    // `pairs` gathers those that come from other switches, before the switch's own are added.
    const std::span<const NodeId> order = tree.order();
    for (auto at = order.rbegin(); at != order.rend(); ++at) {
      const RouteTree::Step& step = tree[*at];
      if (*at != destination.home) crossings.by_switch[*at] += step.pairs;
      if (step.next == kNone) continue;
      const uint32_t pairs = step.pairs + OwnSenders(destination, *at);
      crossings.by_port[step.exit] += pairs;
      tree[step.next].pairs += pairs;
    }
  }

  void Add(std::span<const Destination> destinations, const BranchGraph& graph,
           std::span<const StateId> starts) {
    if (MeetsEachSwitchOnce(graph, destinations.front().home)) {
      return PushSources(destinations, graph, starts);
    }
    crossings.destinations_walked += destinations.size();
    for (size_t i = 0; i < starts.size(); ++i) {
      const Forwarding::Ingress& ingress = forwarding_->ingresses()[i];
      Walk(graph, starts[i], destinations.front().home,
           SendersTo(destinations.front(), ingress) * destinations.size());
    }
  }

  Crossings crossings;

 private:
  uint32_t OwnSenders(const Destination& destination, NodeId at) const {
    const uint32_t index = ingress_at_[at];
    return index == kNone ? 0 : SendersTo(destination, forwarding_->ingresses()[index]);
  }

  static bool IsDelivery(const BranchGraph::State& state, NodeId home) {
    return state.at == home && state.onward.empty() && state.fault != Fault::kLoop;
  }

  // Whether no branch loops, and each switch short of the last does the same for all arrivals.
  bool MeetsEachSwitchOnce(const BranchGraph& graph, NodeId home) {
    ++round_;
    return std::ranges::all_of(graph.order(), [&](StateId id) {
      const BranchGraph::State& state = graph[id];
      return IsDelivery(state, home) || (state.at != home && state.fault != Fault::kLoop &&
                                         std::exchange(switch_seen_[state.at], round_) != round_);
    });
  }

  // The hosts of a set of ingresses, with one population count for each bit of their numbers.
  uint64_t HostsOf(const Bits& ingresses) {
    uint64_t hosts = 0;
    for (const auto& [bit, having] : with_count_bit_) {
      scratch_ = ingresses;
      hosts += (scratch_ &= having).count() << bit;
    }
    return hosts;
  }

  // Branches part and meet again, so it is sets of sources that flow along them, and not counts.
  void PushSources(std::span<const Destination> destinations, const BranchGraph& graph,
                   std::span<const StateId> starts) {
    if (sources_.size() < graph.size()) sources_.resize(graph.size(), Bits(starts.size()));
    for (StateId id = 0; id < graph.size(); ++id) sources_[id].reset();
    for (size_t i = 0; i < starts.size(); ++i) sources_[starts[i]].set(i);
    const std::span<const StateId> order = graph.order();
    for (auto id = order.rbegin(); id != order.rend(); ++id) {
      const NodeId at = graph[*id].at;
      if (at == destinations.front().home) continue;
      const uint64_t hosts = HostsOf(sources_[*id]);
      crossings.by_switch[at] +=
          (hosts - OwnSenders(destinations.front(), at)) * destinations.size();
      for (const BranchGraph::Hop& hop : graph.HopsOf(*id)) {
        if (hop.to == kNone) continue;
        crossings.by_port[hop.exit] += hosts * destinations.size();
        sources_[hop.to] |= sources_[*id];
      }
    }
  }

  // Adds `pairs` once to each cable and switch that can be reached from `start`.
  void Walk(const BranchGraph& graph, StateId start, NodeId home, uint64_t pairs) {
    const Topology& topology = forwarding_->topology();
    state_seen_.resize(std::max(state_seen_.size(), graph.size()));
    state_seen_[start] = switch_seen_[home] = switch_seen_[graph[start].at] = ++round_;
    const auto is_new = [&](uint64_t& seen) { return std::exchange(seen, round_) != round_; };
    for (pending_.assign(1, start); !pending_.empty();) {
      const StateId id = pending_.back();
      pending_.pop_back();
      if (is_new(switch_seen_[graph[id].at])) crossings.by_switch[graph[id].at] += pairs;
      for (const BranchGraph::Hop& hop : graph.HopsOf(id)) {
        if (hop.to == kNone) continue;
        const PortId cable = std::min(hop.exit, topology.port(hop.exit).peer);
        if (is_new(cable_seen_[cable])) crossings.by_port[cable] += pairs;
        if (is_new(state_seen_[hop.to])) pending_.push_back(hop.to);
      }
    }
  }

  const Forwarding* forwarding_;
  std::vector<uint32_t> ingress_at_;         // By switch.
  std::map<unsigned, Bits> with_count_bit_;  // The ingresses whose host_count has that bit.
  std::vector<Bits> sources_;                // By state.
  Bits scratch_;
  // Each holds the last round in which it was met.
  uint64_t round_ = 0;
  std::vector<uint64_t> switch_seen_;
  std::vector<uint64_t> cable_seen_;
  std::vector<uint64_t> state_seen_;
  std::vector<StateId> pending_;
};

void AddTo(std::vector<uint64_t>& sums, const std::vector<uint64_t>& more) {
  std::ranges::transform(sums, more, sums.begin(), std::plus());
}

}  // namespace

Crossings CountCrossings(const Fabric& fabric) {
  Crossings all = NoCrossings(fabric.topology);
  for (const unsigned plane : PlanesOf(fabric.topology)) {
    const Forwarding forwarding(fabric, plane);
    for (const CrossingTally& tally : FollowRoutes(forwarding, CrossingTally(forwarding))) {
      AddTo(all.by_port, tally.crossings.by_port);
      AddTo(all.by_switch, tally.crossings.by_switch);
      all.destinations_walked += tally.crossings.destinations_walked;
    }
  }
  return all;
}

}  // namespace ibverify
