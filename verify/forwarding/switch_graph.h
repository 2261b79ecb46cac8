// The switches and the working links between them, as every checker sees them. The router has a
// graph of its own, so that the two cannot share a fault.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "src/fabric/topology.h"
#include "src/fabric/unicast_tables.h"

namespace ibverify {

// A link works if it has a cable and neither end is known to be short of Active. A cable that
// joins two XDR planes carries no traffic between hosts, and is left out.
class SwitchGraph {
 public:
  // One direction of a working link between switches.
  struct Link {
    PortId exit;
    NodeId to;
  };

  // O(ports). The topology must outlive the graph.
  explicit SwitchGraph(const Topology& topology);

  const Topology& topology() const { return *topology_; }
  uint32_t switch_count() const { return switches_.size(); }

  // By switch port: the switch at the far end of its working link, or kNone.
  std::span<const NodeId> next_switch() const { return next_switch_; }
  // All links, or those of one switch, by exit port.
  std::span<const Link> links() const { return links_; }
  std::span<const Link> LinksFrom(NodeId at) const {
    return links().subspan(switches_[at].first_link, switches_[at].link_count);
  }
  // The ports of a switch whose links work, whatever they lead to.
  const PortNumSet& WorkingPorts(NodeId at) const { return switches_[at].working; }
  // The host ports that have a working link to this switch.
  uint32_t HostCount(NodeId at) const { return switches_[at].host_count; }
  // The switch that an end port has a working link to, or kNone. For port 0, its own switch.
  NodeId SwitchOf(PortId port) const;

 private:
  struct Switch {
    PortNumSet working;
    uint32_t first_link = 0;
    uint32_t link_count = 0;
    uint32_t host_count = 0;
  };

  const Topology* topology_;
  std::vector<Switch> switches_;
  std::vector<NodeId> next_switch_;
  std::vector<Link> links_;
};

// The fewest links from every switch to each switch that has hosts.
class DistancesToHosts {
 public:
  static constexpr uint16_t kNoPath = UINT16_MAX;

  // O(links x switches with hosts / 64) on a tree, in parallel.
  explicit DistancesToHosts(const SwitchGraph& graph);

  // By switch. Empty if `target` has no hosts.
  std::span<const uint16_t> To(NodeId target) const { return distances_[target]; }

 private:
  void Measure(const SwitchGraph& graph, std::span<const NodeId> targets);

  std::vector<std::vector<uint16_t>> distances_;
};

}  // namespace ibverify
