// The parts that a tree falls into when its upper levels are taken away.
#pragma once

#include <vector>

#include "verify/forwarding/levels.h"

namespace ibverify {

// A pod of level N is a set of switches that hang together without any switch above level N.
// Links within one level do not count, so each leaf is a pod of level 0.
class Pods {
 public:
  // O(links x levels).
  Pods(const SwitchGraph& graph, const Levels& levels);

  // Names the pod of that level by its first leaf. `level` is at least that of `at`.
  NodeId Of(NodeId at, unsigned level) const { return first_leaf_[level][at]; }

 private:
  std::vector<std::vector<NodeId>> first_leaf_;  // By level, then by switch.
};

}  // namespace ibverify
