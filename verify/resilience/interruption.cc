#include "verify/resilience/interruption.h"

#include <array>
#include <bit>

#include "verify/resilience/follow_routes.h"

namespace ibverify {
namespace {

using StateId = BranchGraph::StateId;
using Mask = uint64_t;  // Of the shares.
constexpr size_t kMostShares = 64;

// What every thread needs to know of the loss.
struct Marks {
  Marks(const Topology& topology, const LostPorts& lost) : by_exit(topology.ports().size()) {
    const auto add = [&](PortId place) {
      if (places.size() < kMostShares) {
        places.push_back(place);
      } else {
        places.back() = kNone;
      }
      return Mask{1} << (places.size() - 1);
    };
    for (const NodeId at : lost.switches()) {
      const Mask mask = add(topology.PortOf(at, 0));
      for (const Port& port : topology.PortsOf(at)) {
        if (port.cabled()) by_exit[port.peer] = mask;
      }
    }
    for (const PortId exit : lost.all()) {
      if (by_exit[exit] == 0 && !lost.HasSwitch(topology.port(exit).node))
        by_exit[exit] = add(exit);
    }
  }

  std::vector<PortId> places;  // By share.
  std::vector<Mask> by_exit;   // What a packet that leaves by the port runs into.
};

// Hosts of one switch whose own cables are all lost or all kept, and so have the same fate.
struct Senders {
  uint32_t ingress;
  Mask own_cable;
  std::vector<PortId> hosts;
};

std::vector<Senders> GroupSenders(const Forwarding& forwarding, const LostPorts& lost,
                                  const Marks& marks) {
  std::vector<Senders> groups;
  for (uint32_t i = 0; i < forwarding.ingresses().size(); ++i) {
    const Forwarding::Ingress& ingress = forwarding.ingresses()[i];
    if (lost.HasSwitch(ingress.at)) continue;
    Senders attached{.ingress = i, .own_cable = 0};
    for (const PortId host : std::span(ingress.senders).first(ingress.host_count)) {
      if (lost.Has(host)) {
        groups.push_back({i, marks.by_exit[host], {host}});
      } else {
        attached.hosts.push_back(host);
      }
    }
    groups.push_back(std::move(attached));
  }
  return groups;
}

class InterruptionTally {
 public:
  InterruptionTally(const Forwarding& forwarding, const LostPorts& lost, const Marks& marks,
                    const std::vector<Senders>& groups)
      : sent_by_group(groups.size()),
        sent(forwarding.topology().ports().size()),
        received(forwarding.topology().ports().size()),
        forwarding_(&forwarding),
        lost_(&lost),
        marks_(&marks),
        groups_(&groups) {}

  void Add(const Destination& destination, RouteTree& tree) {
    ahead_.resize(forwarding_->graph().switch_count());
    for (const NodeId at : tree.order()) {
      const RouteTree::Step& step = tree[at];
      ahead_[at] = step.next == kNone ? 0 : marks_->by_exit[step.exit] | ahead_[step.next];
    }
    Count(destination, [&](uint32_t i) { return ahead_[forwarding_->ingresses()[i].at]; });
  }

  void Add(std::span<const Destination> destinations, const BranchGraph& graph,
           std::span<const StateId> starts) {
    ahead_.assign(graph.size(), 0);
    // One pass does, unless branches loop.
    for (bool changed = true; std::exchange(changed, false);) {
      for (const StateId id : graph.order()) {
        Mask ahead = 0;
        for (const BranchGraph::Hop& hop : graph.HopsOf(id)) {
          if (hop.to != kNone) ahead |= marks_->by_exit[hop.exit] | ahead_[hop.to];
        }
        changed |= std::exchange(ahead_[id], ahead) != ahead && graph[id].fault == Fault::kLoop;
      }
    }
    for (const Destination& destination : destinations) {
      Count(destination, [&](uint32_t i) { return ahead_[starts[i]]; });
    }
  }

  uint64_t pairs = 0;
  uint64_t all_pairs = 0;
  std::array<uint64_t, kMostShares> pairs_by_share{};
  std::vector<Mask> sent_by_group;
  std::vector<Mask> sent;      // By port, where not all of its group send.
  std::vector<Mask> received;  // By port.

 private:
  // `ahead(i)` is what the routes from the i-th ingress cross between switches.
  template <class Ahead>
  void Count(const Destination& destination, Ahead ahead) {
    if (lost_->HasSwitch(destination.home)) return;
    const Mask last_cable = marks_->by_exit[forwarding_->topology().port(destination.port).peer];
    for (size_t i = 0; i < groups_->size(); ++i) {
      const Senders& group = (*groups_)[i];
      const bool has_destination = forwarding_->ingresses()[group.ingress].at == destination.home &&
                                   std::ranges::count(group.hosts, destination.port) > 0;
      const size_t senders = group.hosts.size() - (has_destination ? 1 : 0);
      all_pairs += senders;
      const Mask crossed = group.own_cable | ahead(group.ingress) | last_cable;
      if (crossed == 0 || senders == 0) continue;
      pairs += senders;
      if (has_destination) {
        for (const PortId host : group.hosts) sent[host] |= host == destination.port ? 0 : crossed;
      } else {
        sent_by_group[i] |= crossed;
      }
      received[destination.port] |= crossed;
      for (Mask rest = crossed; rest != 0; rest &= rest - 1) {
        pairs_by_share[std::countr_zero(rest)] += senders;
      }
    }
  }

  const Forwarding* forwarding_;
  const LostPorts* lost_;
  const Marks* marks_;
  const std::vector<Senders>* groups_;
  std::vector<Mask> ahead_;  // By switch of a tree, or by state of a graph.
};

}  // namespace

Interruption FindInterruption(const Fabric& fabric, const LostPorts& lost) {
  const Topology& topology = fabric.topology;
  const Marks marks(topology, lost);
  Interruption found;
  for (const PortId place : marks.places) found.shares.push_back({place});
  std::vector<Mask> sent(topology.ports().size());
  std::vector<Mask> received(topology.ports().size());
  for (const unsigned plane : PlanesOf(topology)) {
    const Forwarding forwarding(fabric, plane);
    const std::vector<Senders> groups = GroupSenders(forwarding, lost, marks);
    for (const InterruptionTally& tally :
         FollowRoutes(forwarding, InterruptionTally(forwarding, lost, marks, groups))) {
      found.pairs += tally.pairs;
      found.all_pairs += tally.all_pairs;
      for (size_t i = 0; i < found.shares.size(); ++i) {
        found.shares[i].pairs += tally.pairs_by_share[i];
      }
      for (size_t i = 0; i < groups.size(); ++i) {
        for (const PortId host : groups[i].hosts)
          sent[host] |= tally.sent_by_group[i] | tally.sent[host];
      }
      for (const PortId host : topology.hosts()) received[host] |= tally.received[host];
    }
  }
  for (size_t i = 0; i < found.shares.size(); ++i) {
    for (const PortId host : topology.hosts()) {
      if ((sent[host] >> i & 1) != 0) found.shares[i].senders.push_back(host);
      if ((received[host] >> i & 1) != 0) found.shares[i].receivers.push_back(host);
    }
  }
  std::erase_if(found.shares, [](const Interruption::Share& share) { return share.pairs == 0; });
  std::ranges::stable_sort(found.shares, std::greater(), &Interruption::Share::pairs);
  return found;
}

}  // namespace ibverify
