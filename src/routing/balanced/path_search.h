// Finds the cheapest up/down path for one flow, given what the links carry.
#pragma once

#include <cstdint>
#include <vector>

#include "src/routing/balanced/link_loads.h"

namespace ibverify::routing {

// A branch and bound. The first and last links of a path are the scarce ones,
// and its plane decides both, so planes are tried in the order of their cost.
// The links in between are free unless they are crowded or well ahead.
class PathSearch {
 public:
  // Paths follow the entries of `routes`, and choose only at its gaps.
  PathSearch(const Flows& flows, const LinkLoads& loads, const SlotRoutes& routes);

  // The flow must exist. Its `usual` first port, if any, wins a near tie. The
  // search is cut short once it has a path whose congestion is `tolerable`. The
  // result is valid until the next call.
  const Path& Find(NodeId from, uint32_t slot, PortNum usual, uint32_t tolerable);

 private:
  struct Switch {
    std::span<const PortId> up;
    std::span<const PortId> down;
    bool one_way_down = true;
    uint32_t turn = 0;  // Where its next scan of links starts.
  };
  struct Start {
    int64_t cost;     // Of the first link and the last.
    int32_t arrival;  // Of the last.
    PortId link;
  };

  void PriceArrivals();
  void ListStarts(NodeId from, PortId usual);
  void Extend(NodeId at, int64_t cost);
  void Take(PortId link, int64_t cost);
  bool Done() const { return best_cost_ <= start_.cost || (effort_ <= 0 && settled_); }

  const Flows& flows_;
  const Tree& tree_;
  const LinkLoads& loads_;
  const SlotRoutes& routes_;
  const int32_t grace_;
  const int32_t near_tie_;
  std::vector<PortId> links_;
  std::vector<PortId> reverses_;  // Of links_.
  std::vector<Switch> switches_;
  std::vector<std::vector<Reach>> reach_by_destination_;
  std::vector<int32_t> arrivals_;  // By plane.
  std::vector<Start> starts_;

  // The search in hand.
  uint32_t slot_ = 0;
  NodeId to_ = kNone;
  const Reach* reach_ = nullptr;
  uint32_t tolerable_ = 0;
  size_t start_count_ = 0;
  Start start_{};
  int effort_ = 0;
  bool settled_ = false;
  Path path_;
  Path best_;
  int64_t best_cost_ = 0;
};

}  // namespace ibverify::routing
