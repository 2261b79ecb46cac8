// The switches of a fabric and the usable cables between them.
#pragma once

#include <span>
#include <vector>

#include "src/fabric/topology.h"

namespace ibverify::routing {

// The parallel cables from one switch to one neighbour.
struct PortGroup {
  uint32_t id;
  uint32_t reverse;  // The id of the same cables, seen from the neighbour.
  NodeId near;
  NodeId far;
  std::span<const PortId> ports;  // On `near`, ascending.
};

// Leaves out links that carry no data, and cables from a switch to itself.
// `topology` must outlive it.
class SwitchGraph {
 public:
  explicit SwitchGraph(const Topology& topology);
  SwitchGraph(const SwitchGraph&) = delete;

  const Topology& topology() const { return topology_; }
  uint32_t size() const { return topology_.switch_count(); }

  std::span<const PortGroup> groups() const { return groups_; }
  // By the neighbour's GUID.
  std::span<const PortGroup> groups(NodeId at) const {
    return groups().subspan(first_group_[at], first_group_[at + 1] - first_group_[at]);
  }
  // The hosts' own ports, in the order of the switch's.
  std::span<const PortId> hosts(NodeId at) const { return hosts_[at]; }

  // The switch behind a port of a switch, or kNone.
  NodeId Far(PortId port) const { return far_[port]; }
  // The group of a switch's port, or null if it leads to no switch. `number` may be any at all.
  const PortGroup* GroupAt(NodeId at, PortNum number) const {
    const PortId port = topology_.PortOf(at, number);
    return port == kNone ? nullptr : group_of_[port];
  }
  // The switch that delivers packets to a port, which for port 0 is its own; or kNone.
  NodeId SwitchOf(PortId port) const;

 private:
  const Topology& topology_;
  std::vector<NodeId> far_;
  std::vector<PortId> ports_;
  std::vector<PortGroup> groups_;
  std::vector<const PortGroup*> group_of_;
  std::vector<uint32_t> first_group_;
  std::vector<std::vector<PortId>> hosts_;
};

}  // namespace ibverify::routing
