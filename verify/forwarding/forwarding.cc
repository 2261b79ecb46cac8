#include "verify/forwarding/forwarding.h"

#include <algorithm>
#include <numeric>

namespace ibverify {
namespace {

bool HasTable(const Fabric& fabric, NodeId at) {
  return at < fabric.groups.size() && !fabric.groups[at].by_lid.empty();
}

// Groups that the settings do not mention count as on: that leaves no branch out.
SlMask SlsThatUseGroups(const Fabric& fabric, NodeId at) {
  if (!HasTable(fabric, at)) return 0;
  if (fabric.modes.empty() || !fabric.groups[at].further_tables.empty()) return kAllSls;
  return fabric.modes[at].adaptive_sls.value_or(kAllSls);
}

}  // namespace

std::vector<unsigned> PlanesOf(const Topology& topology) {
  std::vector<unsigned> planes(std::max(topology.plane_count(), 1U));
  std::iota(planes.begin(), planes.end(), topology.plane_count() == 0 ? 0 : 1);
  return planes;
}

Forwarding::Forwarding(const Fabric& fabric, unsigned plane, Groups groups)
    : fabric_(&fabric),
      plane_(plane),
      plane_topology_(plane == 0 ? nullptr
                                 : std::make_shared<Topology>(fabric.topology.OnPlane(plane))),
      graph_(plane == 0 ? fabric.topology : *plane_topology_),
      adaptive_sls_(graph_.switch_count()),
      dropped_sls_(SlsDroppedAnywhere(fabric)),
      sls_by_arrival_(fabric.path_sls || dropped_sls_ != 0
                          ? SlsThatDependOnArrival(fabric)
                          : std::vector<SlMask>(graph_.switch_count())) {
  const Topology& topology = graph_.topology();
  for (NodeId at = 0; at < topology.switch_count(); ++at) {
    if (groups == Groups::kFollowed) adaptive_sls_[at] = SlsThatUseGroups(fabric, at);
    has_groups_ |= adaptive_sls_[at] != 0;
    Ingress ingress{.at = at};
    graph_.WorkingPorts(at).ForEach([&](PortNum number) {
      const PortId sender = topology.PortsOf(at)[number].peer;
      const Port& port = topology.port(sender);
      if (topology.IsSwitch(port.node)) return;
      ingress.senders.insert(topology.node(port.node).aggregation
                                 ? ingress.senders.end()
                                 : ingress.senders.begin() + ingress.host_count++,
                             sender);
    });
    if (!ingress.senders.empty()) ingresses_.push_back(std::move(ingress));
  }
}

Destination Forwarding::DestinationAt(PortId port, Lid lid) const {
  using Kind = Destination::Kind;
  const NodeId node = topology().port(port).node;
  return {.lid = lid,
          .kind = topology().IsSwitch(node)           ? Kind::kSwitch
                  : topology().node(node).aggregation ? Kind::kAggregationNode
                                                      : Kind::kHost,
          .port = port,
          .home = graph_.SwitchOf(port)};
}

PortId Forwarding::OnThisPlane(PortId port) const {
  const Topology& whole = fabric_->topology;
  const Port& given = whole.port(port);
  if (plane_ == 0 || given.plane == plane_) return port;
  for (const Port& other : whole.PortsOf(given.node)) {
    if (other.plane == plane_ && other.cabled() && other.lid == given.lid) {
      return whole.PortOf(given.node, other.number);
    }
  }
  return kNone;
}

std::vector<Destination> Forwarding::Destinations() const {
  std::vector<Destination> destinations;
  for (PortId id = 0; id < topology().ports().size(); ++id) {
    if (!topology().IsAddressable(id)) continue;
    if (plane_ != 0 && fabric_->topology.port(id).plane != plane_) continue;
    const Port& port = topology().port(id);
    for (unsigned offset = 0; offset < std::max(port.lid_count(), 1U); ++offset) {
      const Lid lid = port.lid + offset;
      destinations.push_back(DestinationAt(id, lid <= kMaxUnicastLid ? lid : kNoLid));
    }
  }
  std::ranges::stable_sort(destinations, {}, &Destination::lid);
  return destinations;
}

NextHops Forwarding::HopsAt(NodeId at, Lid lid, SlMask sls) const {
  NextHops hops;
  hops.fixed.Add(fabric_->unicast->Get(at, lid));
  const AdaptiveGroups* groups = GroupsOf(at, sls);
  if (groups == nullptr) return hops;
  hops.adaptive = groups->Ports(groups->GroupOf(lid));
  for (const AdaptiveGroups::PrivateTable& table : groups->further_tables) {
    const size_t row = Raw(lid);
    hops.fixed.Add(row < table.static_ports.size() ? table.static_ports[row] : kNoRoute);
    if (row < table.groups.size()) hops.adaptive = hops.adaptive | groups->Ports(table.groups[row]);
  }
  hops.adaptive = (hops.adaptive & graph_.WorkingPorts(at)) - hops.fixed;
  return hops;
}

void Forwarding::Prefetch(Lid lid) const {
  for (NodeId at = 0; at < graph_.switch_count(); ++at) {
    __builtin_prefetch(&fabric_->unicast->row(at)[Raw(lid)]);
    const AdaptiveGroups* groups = GroupsOf(at);
    if (groups != nullptr && Raw(lid) < groups->by_lid.size()) {
      __builtin_prefetch(&groups->by_lid[Raw(lid)]);
    }
  }
}

Blame Forwarding::BlameForLastHop(NodeId at, PortNum number, PortId destination) const {
  const PortId exit = topology().PortOf(at, number);
  if (exit == kNone) {
    return {number == kNoRoute ? Fault::kNoEntry : Fault::kNoSuchPort, topology().PortOf(at, 0)};
  }
  if (number != 0) return BlameForLastLink(exit, destination);
  return exit == destination ? Blame() : Blame(Fault::kMisdelivered, exit);
}

Blame Forwarding::BlameForLastLink(PortId exit, PortId destination) const {
  const PortId peer = topology().port(exit).peer;
  if (peer == kNone) return {Fault::kUncabled, exit};
  if (!topology().CarriesData(exit)) return {Fault::kInactive, std::min(exit, peer)};
  return peer == destination ? Blame() : Blame(Fault::kMisdelivered, exit);
}

Blame Forwarding::BlameForSending(PortId source, SlMask sls) const {
  if ((sls & dropped_sls_) == 0 || source < topology().switch_port_count()) return {};
  const bool dropped = (sls & DroppedBy(VlMapAt(*fabric_, 0, source))) != 0;
  return dropped ? Blame(Fault::kManagementVl, source) : Blame();
}

bool HasPrivateTables(const Fabric& fabric) {
  return std::ranges::any_of(
      fabric.groups, [](const AdaptiveGroups& groups) { return !groups.further_tables.empty(); });
}

NodeId SwitchWithUnknownTables(const Fabric& fabric) {
  for (NodeId at = 0; at < fabric.modes.size(); ++at) {
    if (fabric.modes[at].private_tables && !HasTable(fabric, at)) return at;
  }
  return kNone;
}

bool HasUnknownGroups(const Fabric& fabric) {
  if (fabric.groups.empty()) return !fabric.adaptive_routing.empty();
  for (NodeId at = 0; at < fabric.modes.size(); ++at) {
    if (fabric.modes[at].adaptive_sls.value_or(0) != 0 && !HasTable(fabric, at)) return true;
  }
  return false;
}

}  // namespace ibverify
