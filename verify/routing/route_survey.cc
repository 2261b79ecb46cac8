#include "verify/routing/route_survey.h"

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>

#include "src/fabric/input_error.h"
#include "verify/routing/fingerprint.h"
#include "verify/routing/lanes.h"
#include "verify/routing/route_tree.h"

namespace ibverify {
namespace {

using Entry = SwitchGraph::Entry;
using Step = RouteTree::Step;

// In LID order, so that neighbouring destinations share the tables' cache lines.
// A port without a LID is one destination, which nothing reaches.
std::vector<Destination> ListDestinations(const Topology& topology) {
  std::vector<Destination> destinations;
  for (PortId id = 0; id < topology.ports().size(); ++id) {
    const Port& port = topology.port(id);
    if (!topology.IsAddressable(id)) continue;
    for (unsigned offset = 0; offset < std::max(port.lid_count(), 1U); ++offset) {
      const Lid lid = port.lid + offset <= kMaxUnicastLid ? port.lid + offset : kNoLid;
      destinations.push_back({lid, id, Fingerprint(Raw(port.guid), offset)});
    }
  }
  std::ranges::stable_sort(destinations, {}, &Destination::lid);
  return destinations;
}

// Surveys destinations one at a time, on one thread.
class Surveyor {
 public:
  Surveyor(const Fabric& fabric, const SwitchGraph& graph, bool lanes_matter)
      : survey(fabric.topology),
        fabric_(fabric),
        topology_(fabric.topology),
        graph_(graph),
        tree_(fabric.topology, *fabric.unicast, graph) {
    if (lanes_matter) lanes_.emplace(fabric, tree_);
    for (const PortId host : topology_.hosts()) {
      if (!topology_.CarriesData(host) || !topology_.IsSwitch(topology_.Neighbour(host))) {
        hosts_off_switches_.push_back(host);
      }
    }
  }
  Surveyor(const Surveyor&) = delete;

  void Survey(const Destination& destination) {
    destination_ = &destination;
    const NodeId node = topology_.port(destination.port).node;
    const bool to_switch = topology_.IsSwitch(node);
    to_host_ = !to_switch && !topology_.node(node).aggregation;
    lost_ = to_host_ ? &survey.lost_pairs : &survey.lost_switch_routes;
    const std::span<const PortId> hosts = topology_.hosts();
    (to_host_ ? survey.pairs : survey.switch_routes) += hosts.size() - to_host_;
    if (destination.lid == kNoLid) {
      if (hosts.size() <= size_t{to_host_}) return;
      return lost_->Charge({Fault::kNoLid, destination.port}, destination,
                           OtherThanDestination(hosts), hosts.size() - to_host_);
    }
    SendFromOffSwitches();
    tree_.Aim(destination);
    if (to_switch) return SendToSwitch();
    home_ = topology_.CarriesData(destination.port) ? topology_.Neighbour(destination.port) : kNone;
    distances_ = to_host_ && topology_.IsSwitch(home_) ? graph_.DistancesTo(home_).data() : nullptr;
    traced_ = 0;
    lanes_ ? SendOnLanes() : SendOnOneLane();
    AddUpLinks();
  }

  RouteSurvey survey;

 private:
  PortId OtherThanDestination(std::span<const PortId> hosts) const {
    return hosts[hosts.front() == destination_->port ? 1 : 0];
  }

  // Hosts on a link that is down, or cabled back to back.
  void SendFromOffSwitches() {
    for (const PortId host : hosts_off_switches_) {
      if (host == destination_->port) continue;
      Blame blame = BlameForLastLink(topology_, host, destination_->port);
      if (!blame &&
          (SlsOf(fabric_, host, destination_->lid) & DroppedBy(MapAt(fabric_, kNone, host))) != 0) {
        blame = {Fault::kManagementVl, host};
      }
      if (blame) lost_->Charge(blame, *destination_, host, 1);
      if (!blame) survey.max_hops = std::max(survey.max_hops, 1U);
    }
  }

  // Management traffic has a lane of its own, so only arrival counts.
  void SendToSwitch() {
    for (const Entry& entry : graph_.entries()) {
      if (entry.host_count == 0) continue;
      if (const Blame blame = tree_.From(entry.at).blame) {
        lost_->Charge(blame, *destination_, entry.senders.front(), entry.host_count);
      }
    }
  }

  void SendOnOneLane() {
    const NodeId own_switch = to_host_ ? home_ : kNone;
    for (const Entry& entry : graph_.entries()) {
      const uint32_t hosts = entry.host_count - (entry.at == own_switch);
      Step& step = tree_.From(entry.at);
      step.used = !step.blame;
      if (hosts == 0) continue;
      if (step.blame) {
        lost_->Charge(step.blame, *destination_, OtherThanDestination(entry.senders), hosts);
      } else if (to_host_) {
        Arrive(entry, step, hosts, kNone);
      }
    }
  }

  void SendOnLanes() {
    for (const Entry& entry : graph_.entries()) tree_.From(entry.at);
    lanes_->Start();
    for (const Entry& entry : graph_.entries()) {
      Step& step = tree_[entry.at];
      for (uint32_t i = 0; i < entry.senders.size(); ++i) {
        const PortId source = entry.senders[i];
        if (source == destination_->port) continue;
        const SlMask sls = SlsOf(fabric_, source, destination_->lid);
        const Blame blame = step.blame ? step.blame : lanes_->Send(source, entry.at, sls);
        if (i >= entry.host_count) continue;
        if (blame) {
          lost_->Charge(blame, *destination_, source, 1);
        } else if (to_host_) {
          if (sls == 0)
            survey.without_sl = std::min(survey.without_sl, {destination_->lid, source});
          Arrive(entry, step, 1, source);
        }
      }
    }
    lanes_->Finish(survey.dependencies);
  }

  // `source` is kNone where any of the entry's hosts will do as an example.
  void Arrive(const Entry& entry, Step& step, uint32_t pairs, PortId source) {
    step.pairs += pairs;
    survey.max_hops = std::max(survey.max_hops, step.links + 2);
    survey.shortest_links += uint64_t{pairs} * distances_[entry.at];
    if (step.links != distances_[entry.at]) [[unlikely]] {
      ChargeDetour(entry.at, source == kNone ? entry.senders.front() : source, pairs);
    }
  }

  // Blames the first switch on the route that sends it no closer.
  [[gnu::noinline]] void ChargeDetour(NodeId start, PortId source, uint32_t pairs) {
    first_detour_.resize(topology_.switch_count());
    const std::span<const NodeId> order = tree_.order();
    for (; traced_ < order.size(); ++traced_) {
      const NodeId at = order[traced_];
      const Step& step = tree_[at];
      if (step.blame || step.next == kNone) continue;
      const bool closer = distances_[step.next] < distances_[at];
      first_detour_[at] = closer ? first_detour_[step.next] : step.exit;
    }
    survey.detours.Charge({Fault::kDetour, first_detour_[start]}, *destination_, source, pairs);
  }

  // Passes each switch's traffic on to the next, sources first.
  void AddUpLinks() {
    const DependencyGraph::Plane dependencies = survey.dependencies.Between(0, 0);
    const std::span<const NodeId> order = tree_.order();
    for (auto at = order.rbegin(); at != order.rend(); ++at) {
      const Step& step = tree_[*at];
      if (step.next == kNone) continue;
      Step& next = tree_[step.next];
      next.pairs += step.pairs;
      LinkLoad& load = survey.loads[step.exit];
      load.routes += step.pairs;
      load.destinations += step.pairs != 0;
      if (!step.used) continue;
      next.used = true;
      if (next.next != kNone) dependencies.Add(step.exit, next.number);
    }
  }

  const Fabric& fabric_;
  const Topology& topology_;
  const SwitchGraph& graph_;
  RouteTree tree_;
  std::optional<LaneTracker> lanes_;
  std::vector<PortId> hosts_off_switches_;

  // Of the destination at hand.
  const Destination* destination_ = nullptr;
  bool to_host_ = false;
  Ledger* lost_ = nullptr;
  NodeId home_ = kNone;  // The node that its working link leads to.
  const uint16_t* distances_ = nullptr;
  std::vector<PortId> first_detour_;
  size_t traced_ = 0;  // How much of the tree's order `first_detour_` covers.
};

}  // namespace

RouteSurvey::RouteSurvey(const Topology& topology)
    : loads(topology.switch_port_count()), dependencies(topology) {}

RouteSurvey::RouteSurvey(const Subject& subject) : RouteSurvey(subject.evidence.fabric->topology) {
  const Fabric& fabric = *subject.evidence.fabric;
  const SwitchGraph graph(fabric.topology);
  const std::vector<Destination> destinations = ListDestinations(fabric.topology);
  tbb::enumerable_thread_specific<Surveyor> surveyors(std::cref(fabric), std::cref(graph),
                                                      LanesMatter(fabric));
  constexpr size_t kLidsPerTask = 128;
  tbb::parallel_for(tbb::blocked_range<size_t>(0, destinations.size(), kLidsPerTask),
                    [&](const tbb::blocked_range<size_t>& range) {
                      Surveyor& surveyor = surveyors.local();
                      for (size_t i = range.begin(); i != range.end(); ++i) {
                        surveyor.Survey(destinations[i]);
                      }
                    });
  for (const Surveyor& surveyor : surveyors) Merge(surveyor.survey);

  if (const auto [lid, source] = without_sl; source != kNone) {
    throw InputError(fabric.path_sls->origin,
                     fmt::format("no SL is given for the path from {} to {}; is it cut short?",
                                 fabric.topology.PortName(source), fabric.topology.LidName(lid)));
  }
}

void RouteSurvey::Merge(const RouteSurvey& other) {
  pairs += other.pairs;
  lost_pairs.Merge(other.lost_pairs);
  switch_routes += other.switch_routes;
  lost_switch_routes.Merge(other.lost_switch_routes);
  detours.Merge(other.detours);
  max_hops = std::max(max_hops, other.max_hops);
  shortest_links += other.shortest_links;
  for (size_t port = 0; port < loads.size(); ++port) {
    loads[port].routes += other.loads[port].routes;
    loads[port].destinations += other.loads[port].destinations;
  }
  dependencies.Merge(other.dependencies);
  without_sl = std::min(without_sl, other.without_sl);
}

}  // namespace ibverify
