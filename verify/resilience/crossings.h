// How many pairs' routes cross each cable and each switch.
#pragma once

#include <cstdint>
#include <vector>

#include "src/fabric/fabric.h"

namespace ibverify {

// A pair is a host port and a LID of another. Under adaptive routing, it crosses all that any of
// its branches does.
struct Crossings {
  // By switch port. A pair that crosses a cable between switches is counted at one of its ends.
  std::vector<uint64_t> by_port;
  std::vector<uint64_t> by_switch;   // Without the pairs that have an end on that switch.
  uint64_t destinations_walked = 0;  // Those whose routes took the slow way, from each switch.
};

// The fabric has tables. O(switches x LIDs) for static routes; a class of adaptive destinations
// costs O(links x switches with hosts / 64). Routes that loop are walked from each switch.
Crossings CountCrossings(const Fabric& fabric);

}  // namespace ibverify
