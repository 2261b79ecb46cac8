// The channel dependency graph, whose cycles are credit loops.
#pragma once

#include <cstdint>
#include <vector>

#include "src/fabric/topology.h"
#include "src/fabric/unicast_tables.h"

namespace ibverify {

// One virtual lane of the link that leaves a switch port.
struct Channel {
  PortId port;
  unsigned vl;

  bool operator==(const Channel&) const = default;
};

// Channels of which each can wait, through others, for every other: a cyclic component.
struct CreditLoop {
  // A shortest cycle, in which each channel waits for the next, and the last for the first.
  std::vector<Channel> cycle;
  std::vector<Channel> channels;  // By VL, then port.

  bool Has(Channel channel) const;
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
  struct VlPair {
    void Add(PortId held, PortNum wanted) const {
      words[size_t{held} * words_per_port + wanted / 64] |= uint64_t{1} << (wanted % 64);
    }
    void AddAll(PortId held, const PortNumSet& wanted) const {
      for (size_t i = 0; i < words_per_port; ++i)
        words[held * words_per_port + i] |= wanted.words[i];
    }
    uint64_t* words;
    size_t words_per_port;
  };
  VlPair Between(unsigned held_vl, unsigned wanted_vl) {
    std::vector<uint64_t>& bits = by_vl_pair_[held_vl * kVls + wanted_vl];
    if (bits.empty()) bits.resize(size_t{topology_->switch_port_count()} * words_per_port_);
    return {bits.data(), words_per_port_};
  }

  bool Has(Channel held, Channel wanted) const;
  bool HasCycle(std::span<const Channel> cycle) const;
  bool empty() const;
  void Merge(const DependencyGraph& other);
  // The same dependencies, had VL n been VL n modulo `count`.
  DependencyGraph OnFewerVls(unsigned count) const;

  // O(dependencies) if there are none.
  std::vector<CreditLoop> CreditLoops() const;

 private:
  static constexpr unsigned kVls = 16;

  const Topology* topology_;
  unsigned words_per_port_;
  // For each pair of VLs in use, and each port: the port numbers waited for.
  std::vector<std::vector<uint64_t>> by_vl_pair_;
};

}  // namespace ibverify
