// The route requirements as they are worded, one pair at a time. Shares no code
// with the checkers that it is held against.
#pragma once

#include <map>
#include <set>
#include <utility>
#include <vector>

#include "src/fabric/fabric.h"

namespace ibverify {

struct NaiveFacts {
  using Lane = std::pair<PortId, unsigned>;  // A switch port and a VL.

  uint64_t pairs = 0;
  uint64_t lost = 0;
  uint64_t looping = 0;
  uint64_t detours = 0;
  uint64_t lost_to_switches = 0;
  size_t max_hops = 0;
  std::map<PortId, uint64_t> routes_by_link;
  std::map<PortId, std::set<Lid>> destinations_by_link;
  std::map<Lane, std::set<Lane>> waits_for;

  // For each cyclic component, the length of its shortest cycle; sorted.
  std::vector<size_t> ShortestCycleLengths() const;
};

NaiveFacts WalkEveryPair(const Fabric& fabric);

}  // namespace ibverify
