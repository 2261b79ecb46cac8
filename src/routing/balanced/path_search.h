// Finds the cheapest up/down path for one flow, given what the links carry.
#pragma once

#include <cstdint>
#include <vector>

#include "src/routing/balanced/link_loads.h"

namespace ibverify::routing {

// A branch and bound. The first and last links of a path are the scarce ones,
// and its plane decides both, so planes are tried in the order of their cost.
// The links in between are free unless they are crowded or have a large surplus.
class PathSearch {
 public:
  // Paths follow the entries of `routes`, and choose only at its gaps.
  PathSearch(const Flows& flows, const LinkTable& table, const LinkLoads& loads,
             const SlotRoutes& routes);

  // The flow must exist. Its `usual` first port, if any, wins a near tie. The
  // search is cut short once it has a path whose congestion is `tolerable`. The
  // result is valid until the next call.
  const LinkPath& Find(NodeId from, uint32_t slot, PortNum usual, uint32_t tolerable);

 private:
  // A first link, and the cheapest last link in its plane.
  struct Start {
    int64_t cost;     // Of both.
    int32_t arrival;  // Of the last.
    LinkId last;      // One of those in the plane, or kNoLink.
  };

  Reach ReachOf(NodeId at) const { return flows_.paths().reach(at)[to_]; }
  int32_t Arrival(uint16_t plane) const;
  Start StartOn(LinkId first, int32_t discount) const;
  // The uplinks of a switch that has to climb, or the downlinks of any other.
  size_t LinkCount(NodeId from) const;
  LinkId NextLink(NodeId from, size_t index) const;
  bool Leads(NodeId from, LinkId link) const;
  bool TryUsual(LinkId first);
  int64_t ListStarts(NodeId from, LinkId usual);
  void Try(LinkId first);
  void Extend(LinkId link, int64_t cost);
  LinkId SetLink(LinkId in, NodeId at) const;
  void Branch(NodeId at, int64_t cost);
  bool Take(LinkId link, int64_t& cost);
  bool Done() const { return best_cost_ <= start_.cost || (effort_ <= 0 && settled_); }

  const Flows& flows_;
  const LinkTable& table_;
  const LinkLoads& loads_;
  const SlotRoutes& routes_;
  const int32_t tolerance_;
  const int32_t near_tie_;
  std::vector<uint8_t> turns_;  // By switch: where its next scan of links starts.
  std::array<int64_t, 256> starts_{};

  // The search in hand.
  uint32_t slot_ = 0;
  NodeId to_ = kNone;
  const LinkId* arrivals_ = nullptr;
  uint32_t tolerable_ = 0;
  Start start_{};
  int effort_ = 0;
  bool settled_ = false;
  LinkPath path_;
  LinkPath best_;
  int64_t best_cost_ = 0;
};

}  // namespace ibverify::routing
