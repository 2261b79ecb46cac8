#include "verify/routing/survey/static_surveyor.h"

#include <algorithm>

#include "verify/forwarding/levels.h"

namespace ibverify {

using Kind = Destination::Kind;

StaticSurveyor::StaticSurveyor(const Forwarding& forwarding, const DistancesToHosts& distances)
    : forwarding_(forwarding),
      fabric_(forwarding.fabric()),
      all_distances_(distances),
      totals_(fabric_.topology),
      tree_(forwarding),
      unlabelled_management_(fabric_.path_sls ? totals_.management_without_sls
                                              : totals_.management) {
  if (forwarding.sls_matter()) sls_.emplace(forwarding, tree_);
  for (NodeId at = 0; at < forwarding.graph().switch_count(); ++at) {
    if (sls_ || forwarding.graph().HostCount(at) == 0) other_switches_.push_back(at);
  }
  const Levels levels(forwarding.graph());
  std::ranges::stable_sort(other_switches_, std::greater(),
                           [&](NodeId at) { return levels.Of(at); });
}

void StaticSurveyor::Survey(const Destination& destination) {
  destination_ = destination;
  to_host_ = destination.kind == Kind::kHost;
  distances_ =
      to_host_ && destination.home != kNone ? all_distances_.To(destination.home).data() : nullptr;
  traced_ = 0;
  tree_.SetDestination(destination);
  // Traffic to switches is not held to the VL rules, as SMPs have VL15 to themselves.
  sls_&& destination.kind != Kind::kSwitch ? SendOnSls() : SendOnOneVl();
  if (fabric_.path_sls) SendManagementOnSls();
  AddUpLinks();
  if (to_host_ && !fabric_.path_sls) SendFromSwitches();
}

void StaticSurveyor::SendOnOneVl() {
  const NodeId own_switch = to_host_ ? destination_.home : kNone;
  const uint8_t from_hosts = fabric_.path_sls ? 0 : TrafficBetween(Kind::kHost, destination_.kind);
  const uint8_t from_others = TrafficBetween(Kind::kAggregationNode, destination_.kind);
  for (const Ingress& ingress : forwarding_.ingresses()) {
    const uint32_t hosts = ingress.host_count - (ingress.at == own_switch);
    Step& step = tree_.From(ingress.at);
    if (step.blame) [[unlikely]] {
      if (hosts == 0) continue;
      const PortId source = ingress.senders[ingress.senders.front() == destination_.port ? 1 : 0];
      totals_.LostTo(destination_).Add(step.blame, destination_, source, hosts);
      continue;
    }
    step.traffic = ingress.host_count > 0 ? from_hosts : from_others;
    if (hosts > 0 && to_host_) Arrive(ingress, step, hosts, kNone);
  }
}

void StaticSurveyor::SendOnSls() {
  for (const Ingress& ingress : forwarding_.ingresses()) tree_.From(ingress.at);
  sls_->Start();
  for (const Ingress& ingress : forwarding_.ingresses()) {
    Step& step = tree_[ingress.at];
    const uint32_t data_senders = to_host_ ? ingress.senders.size() : ingress.host_count;
    if (!step.blame && !fabric_.path_sls && data_senders < ingress.senders.size()) {
      step.traffic = kManagementTraffic;
    }
    for (uint32_t i = 0; i < data_senders; ++i) {
      const PortId source = ingress.senders[i];
      if (source == destination_.port) continue;
      const SlMask sls = SlsOf(fabric_, source, destination_.lid);
      const Blame blame = step.blame ? step.blame : sls_->Send(source, ingress.at, sls);
      if (!blame && sls == 0) step.traffic = kManagementTraffic;
      if (i >= ingress.host_count) continue;
      if (blame) {
        totals_.LostTo(destination_).Add(blame, destination_, source, 1);
      } else if (to_host_) {
        if (sls == 0) totals_.NoteMissingSl(fabric_.topology, source, destination_.lid);
        Arrive(ingress, step, 1, source);
      }
    }
  }
  sls_->Finish(totals_.dependencies);
}

void StaticSurveyor::SendManagementOnSls() {
  const Topology& topology = forwarding_.topology();
  for (NodeId at = 0; to_host_ && at < topology.switch_count(); ++at) tree_.From(at);
  bool started = false;
  const auto send = [&](PortId source, NodeId at) {
    if (tree_[at].blame || source == destination_.port) return;
    const SlMask sls = SlsOf(fabric_, source, destination_.lid);
    if (sls == 0) {
      tree_[at].traffic = kManagementTraffic;
      return;
    }
    if (!std::exchange(started, true)) sls_->Start();
    sls_->Send(source, at, sls);
  };
  if (to_host_) {
    for (NodeId at = 0; at < topology.switch_count(); ++at) send(topology.PortOf(at, 0), at);
  } else {
    for (const Ingress& ingress : forwarding_.ingresses()) {
      const std::span<const PortId> all = ingress.senders;
      for (const PortId source : destination_.kind == Kind::kSwitch
                                     ? all.first(ingress.host_count)
                                     : all.subspan(ingress.host_count)) {
        send(source, ingress.at);
      }
    }
  }
  if (started) sls_->Finish(totals_.management);
}

// `source` is kNone where any of the switch's hosts will do as an example.
inline void StaticSurveyor::Arrive(const Ingress& ingress, Step& step, uint32_t pairs,
                                   PortId source) {
  step.pairs += pairs;
  totals_.max_hops = std::max(totals_.max_hops, step.links + 2);
  totals_.shortest_links += uint64_t{pairs} * distances_[ingress.at];
  if (step.links != distances_[ingress.at]) [[unlikely]] {
    CountDetour(ingress.at, source == kNone ? ingress.senders.front() : source, pairs);
  }
}

// Blames the first switch on the route that sends it no closer.
[[gnu::noinline]] void StaticSurveyor::CountDetour(NodeId start, PortId source, uint32_t pairs) {
  first_detour_.resize(forwarding_.graph().switch_count());
  const std::span<const NodeId> order = tree_.order();
  for (; traced_ < order.size(); ++traced_) {
    const NodeId at = order[traced_];
    const Step& step = tree_[at];
    if (step.blame || step.next == kNone) continue;
    const bool closer = distances_[step.next] < distances_[at];
    first_detour_[at] = closer ? first_detour_[step.next] : step.exit;
  }
  totals_.detours.Add({Fault::kDetour, first_detour_[start]}, destination_, source, pairs);
}

// Passes each switch's traffic on to the next, sources first.
void StaticSurveyor::AddUpLinks() {
  const DependencyGraph::VlPair data = totals_.dependencies.Between(0, 0);
  const DependencyGraph::VlPair management = unlabelled_management_.Between(0, 0);
  const std::span<const NodeId> order = tree_.order();
  for (auto at = order.rbegin(); at != order.rend(); ++at) {
    const Step& step = tree_[*at];
    if (step.next == kNone) continue;
    Step& next = tree_[step.next];
    next.pairs += step.pairs;
    LinkLoad& load = totals_.loads[step.exit];
    load.routes += step.pairs;
    load.destinations += step.pairs != 0;
    if (step.traffic == 0) continue;
    next.traffic |= step.traffic;
    if (next.next == kNone) continue;
    ((step.traffic & kDataTraffic) != 0 ? data : management).Add(step.exit, next.number);
  }
}

// Every switch is a source, so none needs to be told of the traffic from another.
void StaticSurveyor::SendFromSwitches() {
  const DependencyGraph::VlPair management = unlabelled_management_.Between(0, 0);
  for (const NodeId at : other_switches_) {
    const Step& step = tree_.From(at);
    if (step.traffic == 0 && step.links >= 2 && !step.blame) {
      management.Add(step.exit, tree_[step.next].number);
    }
  }
}

}  // namespace ibverify
