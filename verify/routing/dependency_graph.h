// The channel dependency graph, whose cycles are credit loops.
#pragma once

#include <cstdint>
#include <vector>

#include "src/fabric/topology.h"

namespace ibverify {

// One virtual lane of the link that leaves a switch port.
struct Channel {
  PortId port;
  unsigned vl;

  bool operator==(const Channel&) const = default;
};

// Links to end ports are left out: a host always drains its link, so no cycle
// passes through one.
class DependencyGraph {
 public:
  explicit DependencyGraph(const Topology& topology);

  // A packet that holds `held` waits for `wanted`, a channel out of the switch
  // at the far end of `held`.
  void Add(Channel held, Channel wanted) {
    std::vector<uint64_t>& plane = planes_[held.vl * kVls + wanted.vl];
    if (plane.empty()) plane.resize(size_t{topology_->switch_port_count()} * words_per_port_);
    const unsigned number = topology_->port(wanted.port).number;
    plane[size_t{held.port} * words_per_port_ + number / 64] |= uint64_t{1} << (number % 64);
  }
  bool Has(Channel held, Channel wanted) const;
  void Merge(const DependencyGraph& other);

  // One shortest cycle from each strongly connected component that has any.
  // In a cycle, each channel waits for the next, and the last for the first.
  std::vector<std::vector<Channel>> ShortestCycles() const;

 private:
  static constexpr unsigned kVls = 16;

  const Topology* topology_;
  unsigned words_per_port_;
  // For each pair of VLs in use, and each port: the port numbers waited for.
  std::vector<std::vector<uint64_t>> planes_;
};

}  // namespace ibverify
