// Which switches are leaves, and how far above them the others stand.
#pragma once

#include <cstdint>
#include <vector>

#include "verify/forwarding/switch_graph.h"

namespace ibverify {

// A switch with hosts is a leaf, unless it is cabled to a leaf that has over twice as many hosts,
// or to two leaves that have more: it is then a spine with a few managers or storage servers. A
// switch without hosts is a leaf if it is cabled to two or more switches, and one leaf is cabled
// to all of those: its hosts are off, or not yet installed.
class Levels {
 public:
  // O(links x ports of a switch).
  explicit Levels(const SwitchGraph& graph);

  // The fewest links to a leaf. 0 also for a switch that has no path to any.
  unsigned Of(NodeId at) const { return levels_[at]; }
  bool IsLeaf(NodeId at) const { return leaves_[at]; }
  unsigned highest() const { return highest_; }
  // Whether most links join different levels, as in a fat tree and unlike a torus or dragonfly.
  // True of a fabric without links between switches.
  bool is_tree() const { return is_tree_; }

 private:
  void RankAboveLeaves(const SwitchGraph& graph);

  std::vector<bool> leaves_;
  std::vector<unsigned> levels_;
  unsigned highest_ = 0;
  bool is_tree_ = true;
};

}  // namespace ibverify
