// The uplinks that each switch would have if no cable or switch were missing.
#pragma once

#include <vector>

#include "src/routing/tree/host_order.h"

namespace ibverify::routing {

// Destinations are assigned to the uplinks of a level in turn. Uplink i of every
// switch in a plane leads into the same plane above, so all routes to one
// destination meet, and consecutive destinations never share a cable until the
// uplinks are used up. Where the hosts do not divide evenly among the cables, the
// remainder get uplinks that lead nowhere, and are placed one flow at a time.
class UplinkPlan {
 public:
  struct Uplink {
    NodeId parent = kNone;
    PortNum port = kNoRoute;  // kNoRoute where the cable is missing.
  };

  UplinkPlan(const Tree& tree, const HostOrder& order);

  // The same number for each switch of a level.
  std::span<const Uplink> of(NodeId at) const { return uplinks_[at]; }
  // For each level, the uplink of each slot, after moving all on by `rotation`.
  std::vector<std::vector<uint16_t>> Assign(size_t slots, unsigned rotation) const;
  // The assignment repeats after this many slots. If that divides the slots, it also
  // holds for shifts that wrap around.
  uint32_t cycle() const { return cycle_; }

 private:
  // A uplink is the `turn`-th of the `share` uplinks that lead to its parent.
  struct Share {
    uint32_t turn;
    uint32_t share;
  };

  void AddLevel(const Tree& tree, int level, uint64_t demand);

  std::vector<std::vector<Uplink>> uplinks_;
  std::vector<std::vector<Share>> shares_;  // By level.
  uint32_t cycle_ = 1;
};

}  // namespace ibverify::routing
