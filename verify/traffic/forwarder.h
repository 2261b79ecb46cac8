// Follows flows through the forwarding tables, millions of times a second.
#pragma once

#include <span>
#include <vector>

#include "src/fabric/fabric.h"

namespace ibverify {

class Forwarder {
 public:
  // A host as a source and as a destination.
  struct Host {
    NodeId at = kNone;    // Its switch; kNone if it has none that it can send through.
    PortId exit = kNone;  // The port of that switch.
    uint32_t column = 0;  // Of the tables.
  };

  // `fabric` must have tables, and outlive it.
  explicit Forwarder(const Fabric& fabric);
  // For these destinations alone. It copies their entries side by side, as
  // neighbouring hosts' LIDs can lie far apart and miss the cache at every hop.
  Forwarder(const Fabric& fabric, std::span<const PortId> destinations);
  Forwarder(const Forwarder&) = delete;

  Host HostAt(PortId port) const;
  // Links are named by the switch port that they leave.
  size_t link_count() const { return next_.size(); }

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
      at = next_[exit];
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
  std::vector<Switch> switches_;
  std::vector<NodeId> next_;
  std::vector<uint32_t> columns_;  // By LID.
  std::vector<PortNum> copied_;
};

}  // namespace ibverify
