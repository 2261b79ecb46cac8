// The shortest paths that first climb and then descend. Routes that keep to
// them cannot form a credit loop.
#pragma once

#include "src/routing/tree/byte_rows.h"
#include "src/routing/tree/tree.h"

namespace ibverify::routing {

// How far a switch is from a destination, as twice the cables, plus 1 if it has
// to climb. A switch above the destination never climbs, as packets that are
// already descending use the same entry.
using Reach = uint8_t;
inline constexpr Reach kOutOfReach = 255;

constexpr bool Climbs(Reach reach) { return reach % 2 != 0; }
// Whether a cable from a switch to its parent, or to its child, is on such a path.
constexpr bool LeadsUp(Reach here, Reach parent) {
  return Reach((parent | 1) + 2) == here && parent != kOutOfReach;
}
constexpr bool LeadsDown(Reach here, Reach child) {
  return Reach(child + 2) == here && !Climbs(here);
}

class UpDownPaths {
 public:
  // O(switches x cables), in whole rows at a time.
  explicit UpDownPaths(const Tree& tree);

  const Tree& tree() const { return tree_; }

  // Each is indexed by destination switch.
  std::span<const Reach> reach(NodeId from) const { return reach_[from]; }
  // How many ports are on a path, and one of them or kNoRoute.
  std::span<const uint8_t> choices(NodeId from) const { return choices_[from]; }
  std::span<const PortNum> any_port(NodeId from) const { return any_port_[from]; }

  // Whether a port of `from` is on a path. It may be any number at all.
  bool Leads(NodeId from, PortNum port, NodeId to) const;
  // Calls `visit(to)` for each switch that no up/down path joins to `at`, in either direction.
  template <class Visit>
  void ForEachOutOfReach(NodeId at, Visit visit) const {
    const std::span<const Reach> row = reach_[at];
    for (NodeId to = 0; to < row.size(); ++to) {
      if (row[to] == kOutOfReach) visit(to);
    }
  }
  // The reach of every switch towards one.
  std::vector<Reach> Towards(NodeId to) const;

 private:
  void Descend(NodeId from);
  void Climb(NodeId from);
  void FindPorts(NodeId from);

  const Tree& tree_;
  ByteRows reach_;
  ByteRows choices_;
  ByteRows any_port_;
};

}  // namespace ibverify::routing
