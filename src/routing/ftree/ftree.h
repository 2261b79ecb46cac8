// Balanced fat-tree routing by counters, in the manner of OpenSM's ftree.
#pragma once

#include <vector>

#include "src/routing/tree/host_order.h"
#include "src/routing/tree/up_down_paths.h"

namespace ibverify::routing {

// For each destination it climbs from the leaf along the least-loaded groups,
// which fixes the downward route, and points all other switches at that main
// path. Secondary paths then cover the switches that are left.
class FtreeRouter {
 public:
  // Of a cable or a group.
  struct Counters {
    uint32_t down = 0;  // The main paths that come down it.
    uint32_t up = 0;    // The destinations to which hosts send up it.

    bool operator==(const Counters&) const = default;
  };

  explicit FtreeRouter(const UpDownPaths& paths);

  // Routes one more destination on switch `to`. Returns the port of each
  // switch, valid until the next call: 0 on `to`, kNoRoute where it is out of reach.
  std::span<const PortNum> RouteTo(NodeId to);
  // The switch that the last main path climbed to first, or `to` if it is at the top.
  NodeId main_parent() const;

  // Groups and ports are named from their lower end.
  Counters counters(const PortGroup& up_group) const { return groups_[up_group.id].counters; }
  Counters counters(PortId up_port) const { return cables_[up_port]; }
  // The lowest down counter of a switch's down groups.
  uint32_t least_down(NodeId at) const { return switches_[at].least_down; }
  // The order in which a switch takes two of its up groups, given their ids.
  bool ClimbsBefore(uint32_t a, uint32_t b) const;

 private:
  struct Group {
    NodeId child;
    NodeId parent;
    std::span<const PortId> ports;
    Counters counters;
  };
  struct Switch {
    std::vector<uint32_t> up;
    std::vector<uint32_t> down;
    uint32_t least_down = 0;
    bool up_sorted = false;
    bool down_sorted = false;
    bool has_hosts = false;
  };

  void Climb(NodeId at, bool main_path);
  // Returns whether a host now sends through `at`.
  bool Descend(NodeId at);

  PortId LeastLoaded(const Group& group, uint32_t Counters::*direction) const;
  void SetPort(NodeId at, PortId port);
  void CountDownRoute(Group& group, PortId cable);

  const UpDownPaths& paths_;
  const Tree& tree_;
  std::vector<Group> groups_;
  std::vector<Counters> cables_;
  std::vector<Switch> switches_;

  NodeId to_ = kNone;
  std::vector<Reach> reach_;
  std::vector<PortNum> ports_;
  std::vector<uint32_t> unrouted_;  // By level.
};

// Idle slots are routed like hosts, so that absent hosts do not shift the
// pattern. Each leaf starts `rotation` slots in, which gives the LIDs of an LMC
// range different paths.
SlotRoutes RouteByCounters(const UpDownPaths& paths, const HostOrder& order, unsigned rotation);

}  // namespace ibverify::routing
