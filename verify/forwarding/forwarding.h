// How a fabric forwards unicast packets: the one model behind `check`, `trace`, `traffic` and all
// else that follows a route. RouteTree and BranchGraph walk it.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "src/fabric/fabric.h"
#include "verify/forwarding/blame.h"
#include "verify/forwarding/switch_graph.h"
#include "verify/forwarding/virtual_lanes.h"

namespace ibverify {

// One LID of one port.
struct Destination {
  enum class Kind : uint8_t { kHost, kAggregationNode, kSwitch };

  Lid lid = kNoLid;
  Kind kind = Kind::kHost;
  PortId port = kNone;
  NodeId home = kNone;  // The switch that should deliver it; kNone if it has no link to one.
};

// The ports by which a switch may send a packet for one LID.
struct NextHops {
  // The static port, whether it works or not; kNoRoute stands for an empty entry. A switch with
  // several private tables has one from each.
  PortNumSet fixed;
  // The group's other working ports.
  PortNumSet adaptive;

  // A packet takes no group port by which it came in.
  PortNumSet From(PortNum input) const {
    PortNumSet others = adaptive;
    others.Remove(input);
    return fixed | others;
  }
};

// The planes to follow routes on: 0 alone, or each of a fabric that has XDR planes.
std::vector<unsigned> PlanesOf(const Topology& topology);

// One plane of a fabric that has tables. NodeIds and PortIds are those of the whole fabric.
class Forwarding {
 public:
  enum class Groups : uint8_t { kFollowed, kIgnored };

  // A switch with the end ports that send through it: those on working links.
  struct Ingress {
    NodeId at;
    uint32_t host_count = 0;
    std::vector<PortId> senders;  // Hosts first, then aggregation nodes.
  };

  // O(ports), and O(ports^2) a switch with SL2VL tables. The fabric must outlive this.
  explicit Forwarding(const Fabric& fabric, unsigned plane = 0, Groups groups = Groups::kFollowed);

  const Fabric& fabric() const { return *fabric_; }
  const Topology& topology() const { return graph_.topology(); }  // With this plane's cables only.
  const SwitchGraph& graph() const { return graph_; }
  std::span<const Ingress> ingresses() const { return ingresses_; }

  // Every LID of every port on this plane, in order. A port without a LID comes once, with kNoLid.
  std::vector<Destination> Destinations() const;
  Destination DestinationAt(PortId port, Lid lid) const;
  // The port itself, or its adapter's port on this plane; kNone if it has none here.
  PortId OnThisPlane(PortId port) const;

  // Whether any switch has groups that it may use.
  bool has_groups() const { return has_groups_; }
  // The switch's groups if it may use them on any of these SLs; else null.
  const AdaptiveGroups* GroupsOf(NodeId at, SlMask sls = kAllSls) const {
    return (adaptive_sls_[at] & sls) != 0 ? &fabric_->groups[at] : nullptr;
  }
  // For a packet on any of `sls`.
  NextHops HopsAt(NodeId at, Lid lid, SlMask sls = kAllSls) const;
  // Brings every switch's entry for a LID into the cache, before HopsAt is called for them all.
  void Prefetch(Lid lid) const;

  // Whether each pair's SLs must be looked at: there are path SLs, or some table drops SL 0.
  bool sls_matter() const { return fabric_->path_sls || (dropped_sls_ & 1) != 0; }
  // The SLs that some port of the fabric sends to VL15.
  SlMask dropped_sls() const { return dropped_sls_; }
  // See SlsThatDependOnArrival.
  bool DependsOnArrival(NodeId at, unsigned sl) const {
    return (sls_by_arrival_[at] >> sl & 1) != 0;
  }

  // Why a packet that a switch sends to port `number`, which leads to no other switch over a
  // working link, does not reach `destination`. No blame if it does.
  Blame BlameForLastHop(NodeId at, PortNum number, PortId destination) const;
  // The same for a packet that leaves any node by `exit`.
  Blame BlameForLastLink(PortId exit, PortId destination) const;
  // Whether an end port's own SL2VL table drops any of these SLs.
  Blame BlameForSending(PortId source, SlMask sls) const;

 private:
  const Fabric* fabric_;
  unsigned plane_;
  std::shared_ptr<const Topology> plane_topology_;  // Null for plane 0.
  SwitchGraph graph_;
  std::vector<Ingress> ingresses_;
  std::vector<SlMask> adaptive_sls_;  // By switch.
  bool has_groups_ = false;
  SlMask dropped_sls_;
  std::vector<SlMask> sls_by_arrival_;
};

// Whether any switch has several private tables. Which of them a packet meets is unknown, so
// HopsAt gives their union. That can prove routes sound, but a fault in it may not be real.
bool HasPrivateTables(const Fabric& fabric);

// A switch that is known to forward by private tables which the evidence lacks, or kNone.
NodeId SwitchWithUnknownTables(const Fabric& fabric);

// Whether a switch is known to route adaptively, by groups that the evidence lacks.
bool HasUnknownGroups(const Fabric& fabric);

}  // namespace ibverify
