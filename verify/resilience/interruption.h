// Whose present routes cross what is lost.
#pragma once

#include <cstdint>
#include <vector>

#include "src/fabric/fabric.h"
#include "verify/resilience/loss.h"

namespace ibverify {

// A pair is a host port and a LID of another. Under adaptive routing, it crosses all that any of
// its branches does. Pairs with an end on a lost switch are left out.
struct Interruption {
  // The pairs that cross one lost switch, or one lost cable in one direction.
  struct Share {
    PortId place;  // The switch's port 0, or the port that they leave by; kNone for "the others".
    uint64_t pairs = 0;
    std::vector<PortId> senders;
    std::vector<PortId> receivers;
  };

  uint64_t pairs = 0;  // Each once, however many of the losses it crosses.
  uint64_t all_pairs = 0;
  std::vector<Share> shares;  // At most 64, most pairs first. The losses past 63 share one.
};

// The fabric has tables. O(switches x LIDs).
Interruption FindInterruption(const Fabric& fabric, const LostPorts& lost);

}  // namespace ibverify
