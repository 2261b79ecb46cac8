// One MLID's bits as a directed graph over the switches.
#pragma once

#include <span>
#include <vector>

#include "src/fabric/multicast/multicast_tables.h"

namespace ibverify {

// The port that a bit names, if packets can leave by it; else kNone.
PortId ExitOf(const Topology& topology, MftBit bit);

// Nothing here assumes that the bits form a tree.
class TreeGraph {
 public:
  // A bit that passes packets to a switch.
  struct Link {
    NodeId from;
    NodeId to;
    PortId exit;
    PortId entry;
  };

  // Where packets go, with every count capped at 2.
  struct Flood {
    std::vector<uint8_t> crossings;  // By index into links().
    std::vector<NodeId> arrivals;    // In order; a switch comes once for each copy.

    unsigned CopiesAt(NodeId at) const;
  };

  TreeGraph(const Topology& topology, std::span<const MftBit> bits);

  std::span<const Link> links() const { return links_; }  // By exit.
  std::span<const Link> LinksFrom(NodeId at) const;
  size_t IndexOf(const Link& link) const { return &link - links_.data(); }
  // Whether the far end of the cable has the bit too.
  bool IsTwoWay(const Link& link) const;

  // One packet from an end port at each of these switches.
  Flood FloodFrom(std::span<const NodeId> origins) const;

  // The cables of one cycle in order, each by the port that leads onward; empty
  // if there is none. A cable counts if either end has the bit.
  std::vector<PortId> FindCycle() const;

 private:
  std::vector<PortId> PathBetween(NodeId from, NodeId to, std::span<const PortId> cables) const;

  const Topology& topology_;
  std::vector<Link> links_;
};

}  // namespace ibverify
