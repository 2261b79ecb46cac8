// Follows flows along their static routes, a hundred million hops a second.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "src/fabric/fabric.h"
#include "verify/forwarding/switch_graph.h"

namespace ibverify {

class StaticRoutes {
 public:
  // A host as a source and as a destination.
  struct Host {
    NodeId at = kNone;     // Its switch; kNone if it has no LID, or no working link to one.
    PortId exit = kNone;   // The port of that switch.
    uint32_t entries = 0;  // Where its entries start in the copy of the tables.
  };

  // Flows to follow, and then the links between switches that they take.
  struct Flows {
    struct Flow {
      NodeId at;
      Host to;
      uint32_t index;
      NodeId mark = kNone;  // A switch that it has passed.
    };
    struct Hop {
      PortId link;
      uint32_t flow;
    };

    void Add(NodeId at, const Host& to) {
      under_way.push_back({at, to, static_cast<uint32_t>(under_way.size())});
    }

    std::vector<Flow> under_way;
    std::vector<Hop> hops;      // Only of the flows that arrive.
    std::vector<uint8_t> lost;  // By flow.
    uint64_t lost_count = 0;
  };

  // For these hosts alone, among which kNone is left out. It copies their entries, in O(switches x
  // hosts), so that those of neighbours in this order share cache lines and pages. `fabric` must
  // have tables, and outlive this.
  StaticRoutes(const Fabric& fabric, std::span<const PortId> hosts);

  const Host& HostAt(PortId port) const { return hosts_[port]; }
  // Links are named by the switch port that they leave.
  size_t link_count() const { return graph_.next_switch().size(); }

  // Replaces the results in `flows` with those of the flows added since. All take each hop before
  // any takes the next, so that their cache misses overlap.
  void Follow(Flows& flows) const;

 private:
  struct Switch {
    PortId first_port;
    PortNum port_count;
  };

  SwitchGraph graph_;
  std::vector<Switch> switches_;
  std::vector<Host> hosts_;  // By port.
  std::unique_ptr<PortNum[]> entries_;
};

// The switch that a host sends and receives through; kNone if it has no LID or no working link.
NodeId HomeSwitch(const SwitchGraph& graph, PortId host);

}  // namespace ibverify
