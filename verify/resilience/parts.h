// The parts into which a loss breaks a fabric.
#pragma once

#include <vector>

#include "verify/forwarding/switch_graph.h"
#include "verify/resilience/loss.h"

namespace ibverify {

// Host ports that still reach each other, but no longer the rest.
struct CutOffPart {
  std::vector<PortId> hosts;
  std::vector<NodeId> switches;  // Those that the hosts are on. Empty if a host's cable is lost.
};

class Connectivity {
 public:
  // O(links). The graph must outlive this.
  explicit Connectivity(const SwitchGraph& graph);

  // The parts with hosts that the fabric has before any loss, such as its planes.
  size_t part_count() const { return part_count_; }

  // Whether losing this alone separates any switches. O(1).
  bool IsCutSwitch(NodeId at) const { return cut_switches_[at]; }
  bool IsCutCable(PortId end) const { return cut_cables_[end]; }

  // Of what is left of each of the fabric's parts, all but the piece with the most hosts; largest
  // first. Hosts on a lost switch are in none. O(links + hosts).
  std::vector<CutOffPart> CutOffBy(const LostPorts& lost) const;

 private:
  void FindCuts();

  const SwitchGraph& graph_;
  std::vector<NodeId> part_of_;  // By switch.
  size_t part_count_ = 0;
  std::vector<bool> cut_switches_;
  std::vector<bool> cut_cables_;  // By switch port.
};

}  // namespace ibverify
