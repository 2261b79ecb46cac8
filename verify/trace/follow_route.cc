#include "verify/trace/follow_route.h"

#include <algorithm>
#include <map>
#include <set>

#include "verify/evidence/result.h"

namespace ibverify {
namespace {

using StateId = BranchGraph::StateId;

// One route on one plane.
class RouteWalk {
 public:
  RouteWalk(const Forwarding& forwarding, BranchGraph& graph, PortId source,
            const Destination& destination)
      : forwarding_(forwarding),
        fabric_(forwarding.fabric()),
        topology_(fabric_.topology),
        graph_(graph),
        destination_(destination),
        journey_{.source = source, .lid = Raw(destination.lid), .destination = destination.port},
        last_node_(topology_.port(source).node),
        last_port_(topology_.port(source).number) {}

  // `sls` is 0 where they are not known.
  Journey Run(SlMask sls) && {
    ForEachBit(sls, [&](unsigned sl) { journey_.sls.push_back(sl); });
    const PortId source = journey_.source;
    if (source == destination_.port && !topology_.IsSwitch(last_node_)) {
      journey_.summary = "delivered inside the adapter";
      return std::move(journey_);
    }
    std::optional<StateId> start;
    if (forwarding_.graph().SwitchOf(source) == kNone) {
      blame_ = forwarding_.BlameForLastLink(source, destination_.port);
    } else {
      start = EnterOnWorstSl(sls);
      blame_ = graph_.BlameOf(*start);
    }
    const Blame at_source = destination_.kind == Destination::Kind::kSwitch
                                ? Blame()
                                : forwarding_.BlameForSending(source, sls == 0 ? 1 : sls);
    if (at_source && !IsWorse(blame_.fault(), at_source.fault())) blame_ = at_source;
    if (blame_.fault() == Fault::kManagementVl && sls == 0) journey_.sls = {0};

    const bool entered = topology_.IsSwitch(last_node_) || Cross(0, source);
    if (start && entered) FollowOneBranch(*start);
    if (start) ListForks(*start);
    Conclude();
    return std::move(journey_);
  }

 private:
  StateId EnterOnWorstSl(SlMask sls) {
    std::optional<unsigned> worst_sl;
    Fault worst = Fault::kNothing;
    ForEachBit(sls, [&](unsigned sl) {
      graph_.SetDestination(destination_, sl);
      const Fault fault = graph_[graph_.Enter(journey_.source)].fault;
      if (worst_sl && !IsWorse(fault, worst)) return;
      worst_sl = sl;
      worst = fault;
    });
    graph_.SetDestination(destination_, worst_sl);
    return graph_.Enter(journey_.source);
  }

  // Lists the hop if the packet crosses the link. False if it goes no further.
  bool Cross(PortNum input, PortId exit) {
    if (exit == kNone || !forwarding_.topology().CarriesData(exit)) return false;
    const Port& port = topology_.port(exit);
    Hop hop{.exit = exit, .depth = static_cast<unsigned>(journey_.hops.size())};
    if (topology_.IsSwitch(port.node) && port.number != StaticPort(port.node)) {
      hop.remark = "an adaptive port";
    }
    journey_.AddHop(fabric_, input, std::move(hop));
    if (blame_ == Blame(Fault::kManagementVl, exit)) return false;
    last_node_ = topology_.Neighbour(exit);
    return true;
  }

  PortNum StaticPort(NodeId at) const { return fabric_.unicast->Get(at, destination_.lid); }

  // Towards the fault, or else by the static ports.
  void FollowOneBranch(StateId id) {
    for (std::set<NodeId> visited; id != kNone && visited.insert(graph_[id].at).second;) {
      const NodeId at = graph_[id].at;
      const std::span<const BranchGraph::Hop> hops = graph_.HopsOf(id);
      const BranchGraph::Hop& hop =
          graph_[id].fault != Fault::kNothing
              ? graph_.WorstHop(id)
              : *std::ranges::find(hops, topology_.PortOf(at, StaticPort(at)),
                                   &BranchGraph::Hop::exit);
      last_port_ = hop.exit == kNone ? StaticPort(at) : topology_.port(hop.exit).number;
      const PortNum input =
          journey_.hops.empty()
              ? 0
              : topology_.port(topology_.port(journey_.hops.back().exit).peer).number;
      if (!Cross(input, hop.exit)) return;
      id = hop.to;
    }
  }

  // The graph holds the branches of this route alone.
  void ListForks(StateId start) {
    std::map<NodeId, Fork> forks;
    std::vector<unsigned> depths(graph_.size(), kNone);
    depths[start] = journey_.source >= topology_.switch_port_count();
    for (std::deque<StateId> pending{start}; !pending.empty(); pending.pop_front()) {
      const StateId id = pending.front();
      const NodeId at = graph_[id].at;
      Fork& fork = forks.try_emplace(at, Fork{at, depths[id], StaticPort(at)}).first->second;
      for (const BranchGraph::Hop& hop : graph_.HopsOf(id)) {
        const PortNum port = hop.exit == kNone ? fork.static_port : topology_.port(hop.exit).number;
        fork.ports.Add(port);
        if (hop.blame || (hop.to != kNone && graph_[hop.to].fault != Fault::kNothing)) {
          fork.failing.Add(port);
        }
        if (hop.to == kNone || depths[hop.to] != kNone) continue;
        depths[hop.to] = depths[id] + 1;
        pending.push_back(hop.to);
      }
    }
    for (const auto& [at, fork] : forks) {
      if (fork.ports.size() > 1) journey_.forks.push_back(fork);
    }
    std::ranges::stable_sort(journey_.forks, {}, &Fork::depth);
    if (blame_) return;
    std::vector<double> branches(graph_.size());
    for (const StateId id : graph_.order()) {
      for (const BranchGraph::Hop& hop : graph_.HopsOf(id)) {
        branches[id] += hop.to == kNone ? 1 : branches[hop.to];
      }
    }
    journey_.branches = branches[start];
  }

  std::string Outcome() const {
    const std::string last = topology_.NodeName(last_node_);
    const unsigned port = last_port_;
    switch (blame_.fault()) {
      case Fault::kNoEntry:
        return fmt::format("{} has no entry for {}", last, topology_.LidName(destination_.lid));
      case Fault::kNoSuchPort:
      case Fault::kUncabled:
        return fmt::format(
            "{} sends it to port {}, which {}", last, port,
            topology_.port(blame_.port()).cabled() ? "leads to another plane" : "has no cable");
      case Fault::kInactive:
        return fmt::format("{} sends it to port {}, whose link is not Active", last, port);
      case Fault::kMisdelivered:
        return fmt::format("it ends at {}, on a port that is not lid {}", last, destination_.lid);
      case Fault::kLoop:
        return fmt::format("it comes back to {}, and loops", last);
      case Fault::kManagementVl:
        return fmt::format("{} maps its SL to VL15, which drops it",
                           topology_.PortName(blame_.port()));
      default:
        return "delivered in " + Count(journey_.hops.size(), "hop");
    }
  }

  void Conclude() {
    journey_.fate = Name(blame_.fault() == Fault::kNoSuchPort ? Fault::kUncabled : blame_.fault());
    journey_.summary = Outcome();
    if (journey_.forks.empty()) return;
    journey_.summary = blame_ ? "on the branch shown, " + journey_.summary
                              : fmt::format("{} by the static ports; all {:.0f} branches arrive",
                                            journey_.summary, journey_.branches);
  }

  const Forwarding& forwarding_;
  const Fabric& fabric_;
  const Topology& topology_;
  BranchGraph& graph_;
  Destination destination_;
  Journey journey_;
  Blame blame_;
  // Where the packet was last, and the port by which it was to leave.
  NodeId last_node_;
  PortNum last_port_;
};

}  // namespace

RouteFollower::RouteFollower(const Fabric& fabric) : fabric_(fabric) {
  for (const unsigned plane : PlanesOf(fabric.topology)) planes_.emplace_back(fabric, plane);
}

Journey RouteFollower::Follow(PortId source, Lid lid, std::optional<unsigned> sl) {
  const Topology& topology = fabric_.topology;
  const SlMask sls = sl ? 1U << *sl : fabric_.path_sls ? SlsOf(fabric_, source, lid) : 0;
  std::vector<Journey> journeys;
  for (Plane& plane : planes_) {
    const PortId from = plane.forwarding.OnThisPlane(source);
    const PortId to = plane.forwarding.OnThisPlane(topology.PortAt(lid));
    if (from == kNone || to == kNone) continue;
    const Destination destination = plane.forwarding.DestinationAt(to, lid);
    journeys.push_back(RouteWalk(plane.forwarding, plane.graph, from, destination).Run(sls));
    if (from == source) std::swap(journeys.front(), journeys.back());
  }
  if (journeys.empty()) {
    return {.source = source,
            .lid = Raw(lid),
            .destination = topology.PortAt(lid),
            .fate = Name(Fault::kUncabled),
            .summary = "the two ports have no plane in common"};
  }
  Journey journey = WorstOf(journeys);
  if (planes_.size() > 1) {
    journey.notes.push_back(fmt::format(
        "this is plane {}; it arrives on {} of {}", topology.port(journey.source).plane,
        std::ranges::count_if(journeys, &Journey::arrives), Count(journeys.size(), "plane")));
  }
  if (HasUnknownGroups(fabric_)) {
    journey.notes.emplace_back(
        "adaptive routing is on; this is the static route. Add ibdiagnet2.far to see the branches");
  }
  return journey;
}

}  // namespace ibverify
