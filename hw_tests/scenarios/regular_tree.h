// Recognises the fat trees on which routing engines promise the most.
#pragma once

#include <optional>
#include <vector>

#include "src/fabric/topology.h"

namespace ibverify::scenarios {

// All hosts are on the leaves, the switches of a level are cabled alike, and each leaf has one way
// up to each top switch, parallel cables aside.
struct RegularTree {
  std::vector<unsigned> level;  // By switch; the leaves are 0.
  unsigned top = 0;             // At least 1.
  bool spare_uplinks = false;   // Some leaf or pod has more cables up than hosts below.
  // Switches above three or more pods have their cables to those pods in different orders.
  bool pods_in_any_order = false;
  // The most hosts that share one cable out of a leaf or a pod, rounded up; 1 at full bandwidth.
  unsigned oversubscription = 1;
};

// O(switches x leaves).
std::optional<RegularTree> AsRegularTree(const Topology& topology);

// Each switch's distance in cables from the nearest of `from`; kNone if there is no path.
std::vector<unsigned> DistancesFrom(const Topology& topology, const std::vector<NodeId>& from);

}  // namespace ibverify::scenarios
