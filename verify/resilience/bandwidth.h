// How much of their bandwidth to the rest of the fabric the leaves and pods keep.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "verify/forwarding/levels.h"
#include "verify/resilience/loss.h"

namespace ibverify {

// The uplinks of one leaf, or of one pod, after a loss.
struct KeptUplinks {
  NodeId first_leaf = kNone;
  unsigned level = 0;   // 0 for a leaf.
  uint32_t leaves = 0;  // The switches with hosts in it.
  uint32_t cables = 0;  // Before the loss.
  uint32_t cables_lost = 0;
  double share = 1;  // Of their bandwidth.
};

// In a tree, a leaf's or a pod's bandwidth is that of its links to the next level. In another
// shape, each switch with hosts counts as a leaf, and all its links to switches as uplinks. Links
// weigh as their rates, or all the same if any rate is unknown.
class Uplinks {
 public:
  // O(links x levels). The arguments must outlive this.
  Uplinks(const SwitchGraph& graph, const Levels& levels);

  // Whether any leaf or pod has an uplink that leads towards other hosts.
  bool any() const;

  // Those that lose an uplink but not all their hosts' switches, least share first.
  // O(n log n) in the ports lost.
  std::vector<KeptUplinks> After(const LostPorts& lost) const;

 private:
  struct Unit {
    KeptUplinks whole;
    double bandwidth = 0;
  };

  double BandwidthOf(PortId port) const;

  const SwitchGraph& graph_;
  bool rates_known_;
  std::vector<Unit> units_;
  std::vector<uint32_t> unit_of_uplink_;           // By switch port; kNone for other ports.
  std::vector<std::vector<uint32_t>> units_with_;  // By switch with hosts.
};

}  // namespace ibverify
