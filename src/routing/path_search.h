// Finds the cheapest up/down path for one flow, given what the links carry.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "src/routing/flows.h"

namespace ibverify::routing {

// The load of each link at one point of a sweep over the shifts.
class LinkLoads {
 public:
  struct Link {
    int32_t added = 0;   // Routes placed so far.
    int32_t room = 0;    // Routes that would bring it to its fair share.
    uint32_t flows = 0;  // In the present shift.
    NodeId far = kNone;
  };

  // `routes` are those that each link has from the start.
  LinkLoads(const Tree& tree, const LoadBounds& bounds, std::span<const uint32_t> routes);

  Link& operator[](PortId link) { return links_[link]; }
  const Link& operator[](PortId link) const { return links_[link]; }
  void SetProgress(uint32_t done, uint32_t total) {
    progress_ = (int64_t{done} << kFraction) / total;
  }

  // What one more flow would meet.
  uint32_t Congestion(const Path& path) const {
    uint32_t most = 0;
    for (const PortId link : path) most = std::max(most, links_[link].flows);
    return most + 1;
  }
  // Steep in the congestion above the lower bound, where one more flow would cause any.
  int64_t Crowding(const Link& link) const {
    const int64_t excess = std::max<int64_t>(0, int64_t{link.flows} + 1 - unavoidable_);
    return excess * excess * excess * crowding_cost_;
  }
  // By how many routes a link is ahead of the pace that ends at its fair share.
  int64_t Lead(const Link& link) const { return link.added - (link.room * progress_ >> kFraction); }

 private:
  static constexpr int kFraction = 16;

  std::vector<Link> links_;
  int64_t unavoidable_;
  int64_t crowding_cost_;
  int64_t progress_ = 0;
};

// A branch and bound. The first and last links of a path are the scarce ones,
// and its plane decides both, so planes are tried in the order of their cost.
// The links in between are free unless they are crowded or well ahead.
class PathSearch {
 public:
  // An entry whose bit is set in `fixed` is followed, unless it is a gap.
  PathSearch(const Flows& flows, const LinkLoads& loads, const SlotRoutes& routes,
             const SlotBits& fixed, unsigned seed);

  // The flow must exist. The search is cut short once it has a path whose
  // congestion is `tolerable`. The result is valid until the next call.
  const Path& Find(NodeId from, uint32_t slot, bool keep_first, uint32_t tolerable);

 private:
  struct Switch {
    std::vector<PortId> up;
    std::vector<PortId> down;
    bool one_way_down = true;
    uint32_t turn = 0;  // Where its next scan of links starts.
  };
  struct Start {
    int64_t cost;     // Of the first link and the last.
    int64_t arrival;  // Of the last.
    PortId link;
  };

  int64_t EndCost(const LinkLoads::Link& link) const {
    return loads_.Crowding(link) + loads_.Lead(link);
  }
  void ListStarts(NodeId from, bool keep_first);
  void Extend(NodeId at, int64_t cost);
  void Take(PortId link, int64_t cost);
  bool Done() const { return best_cost_ <= start_.cost || (effort_ <= 0 && settled_); }

  const Flows& flows_;
  const Tree& tree_;
  const LinkLoads& loads_;
  const SlotRoutes& routes_;
  const SlotBits& fixed_;
  std::vector<Switch> switches_;
  std::vector<std::vector<Reach>> reach_by_destination_;
  std::vector<int64_t> arrivals_;  // By plane.
  std::vector<Start> starts_;

  // The search in hand.
  uint32_t slot_ = 0;
  NodeId to_ = kNone;
  const Reach* reach_ = nullptr;
  uint32_t tolerable_ = 0;
  int64_t grace_ = 0;
  Start start_{};
  int effort_ = 0;
  bool settled_ = false;
  Path path_;
  Path best_;
  int64_t best_cost_ = 0;
};

}  // namespace ibverify::routing
