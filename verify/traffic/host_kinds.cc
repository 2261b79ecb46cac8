#include "verify/traffic/host_kinds.h"

#include <absl/container/flat_hash_map.h>

#include "verify/forwarding/branch_graph.h"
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

}  // namespace

template <class Label>
void HostKinds::Kinds::Split(std::span<const PortId> hosts, Label label) {
  absl::flat_hash_map<std::pair<uint32_t, PortId>, uint32_t> numbers;
  const std::vector<uint32_t> before = by_port;
  examples.clear();
  for (const PortId host : hosts) {
    const auto [number, is_new] = numbers.try_emplace({before[host], label(host)}, numbers.size());
    if (is_new) examples.push_back(host);
    by_port[host] = number->second;
  }
}

HostKinds::HostKinds(const Fabric& fabric, std::span<const PortId> hosts)
    : sources_{std::vector<uint32_t>(fabric.topology.ports().size())}, destinations_(sources_) {
  const SlMask sls = SlsInUse(fabric);
  for (const unsigned plane : PlanesOf(fabric.topology)) planes_.emplace_back(fabric, plane);
  // Each plane knows the settings of the whole fabric.
  by_sl_ = SlsChangeBranches(planes_.front(), sls);
  if (fabric.path_sls && sls != 0) any_sl_ = std::countr_zero(sls);
  if (by_sl_) {
    sources_.Split(hosts, std::identity());
    destinations_ = sources_;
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
  sources_.Split(hosts, [&](PortId host) {
    const PortId port = plane.OnThisPlane(host);
    const NodeId at = port == kNone ? kNone : plane.graph().SwitchOf(port);
    const bool like_its_switch =
        at != kNone && !turns_back[at] && topology.port(port).lid != kNoLid;
    return like_its_switch ? topology.PortOf(at, 0) : port;
  });
  destinations_.Split(hosts, [&](PortId host) {
    const PortId port = plane.OnThisPlane(host);
    const auto found = first_of_class.find(port);
    return found == first_of_class.end() ? port : found->second;
  });
}

}  // namespace ibverify
