// The switches and the working links between them, laid out for tight loops.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "src/fabric/topology.h"

namespace ibverify {

class SwitchGraph {
 public:
  static constexpr uint16_t kFar = UINT16_MAX;

  // A switch that traffic enters the fabric at.
  struct Entry {
    NodeId at;
    uint32_t host_count = 0;
    std::vector<PortId> senders;  // The end ports on working links, hosts first.
  };

  explicit SwitchGraph(const Topology& topology);

  // By switch port: the switch at the far end of a working link, or kNone.
  std::span<const NodeId> next_switch() const { return next_switch_; }
  std::span<const Entry> entries() const { return entries_; }
  // The fewest links from each switch to `target`, which has hosts; kFar where there is no way.
  std::span<const uint16_t> DistancesTo(NodeId target) const { return distances_[target]; }

 private:
  void MeasureDistances(std::span<const NodeId> targets);

  std::vector<NodeId> next_switch_;
  std::vector<std::vector<NodeId>> neighbours_;
  std::vector<Entry> entries_;
  std::vector<std::vector<uint16_t>> distances_;
};

}  // namespace ibverify
