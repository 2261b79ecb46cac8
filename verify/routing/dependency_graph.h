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
    Between(held.vl, wanted.vl).Add(held.port, topology_->port(wanted.port).number);
  }
  // The same for tight loops, between one pair of VLs.
  struct Plane {
    void Add(PortId held, PortNum wanted) const {
      words[size_t{held} * words_per_port + wanted / 64] |= uint64_t{1} << (wanted % 64);
    }
    uint64_t* words;
    size_t words_per_port;
  };
  Plane Between(unsigned held_vl, unsigned wanted_vl) {
    std::vector<uint64_t>& plane = planes_[held_vl * kVls + wanted_vl];
    if (plane.empty()) plane.resize(size_t{topology_->switch_port_count()} * words_per_port_);
    return {plane.data(), words_per_port_};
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
