// Follows flows along their static routes, millions of times a second.
#pragma once

#include <span>
#include <vector>

#include "src/fabric/fabric.h"
#include "verify/forwarding/switch_graph.h"

namespace ibverify {

class StaticRoutes {
 public:
  // A host as a source and as a destination.
  struct Host {
    NodeId at = kNone;    // Its switch; kNone if it has none that it can send through.
    PortId exit = kNone;  // The port of that switch.
    uint32_t column = 0;  // Of the tables.
  };

  // For these destinations alone, among which kNone is left out. It copies their entries side by
  // side, as neighbouring hosts' LIDs can lie far apart and miss the cache at every hop. `fabric`
  // must have tables, and outlive this.
  StaticRoutes(const Fabric& fabric, std::span<const PortId> destinations);
  StaticRoutes(const StaticRoutes&) = delete;

  Host HostAt(PortId port) const;
  // Links are named by the switch port that they leave.
  size_t link_count() const { return graph_.next_switch().size(); }

  // Appends the switch-to-switch links of a route to `links`. If the route does
  // not arrive, appends nothing and returns false.
  bool Follow(NodeId at, const Host& to, std::vector<PortId>& links) const {
    const size_t start = links.size();
    // A loop shows by coming back to `mark`, which moves on ever more seldom (Brent).
    NodeId mark = kNone;
    for (size_t hops = 0, next_mark = 4; at != kNone && at != mark; ++hops) {
      if (hops == next_mark) {
        mark = at;
        next_mark *= 2;
      }
      const Switch& here = switches_[at];
      const PortNum port = here.table[to.column];
      if (port > here.port_count) break;
      const PortId exit = here.first_port + port;
      if (exit == to.exit) return true;
      links.push_back(exit);
      at = graph_.next_switch()[exit];
    }
    links.resize(start);
    return false;
  }

 private:
  struct Switch {
    const PortNum* table;
    PortId first_port;
    PortNum port_count;
  };

  const Topology& topology_;
  SwitchGraph graph_;
  std::vector<Switch> switches_;
  std::vector<uint32_t> columns_;  // By LID.
  std::vector<PortNum> copied_;
};

}  // namespace ibverify
