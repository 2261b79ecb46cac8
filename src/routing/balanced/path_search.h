// Finds the cheapest up/down path for one flow, given what the links carry.
#pragma once

#include <cstdint>
#include <vector>

#include "src/routing/balanced/link_loads.h"

namespace ibverify::routing {

// The tree, laid out for searches. Several may share it.
class SearchTables {
 public:
  // A link, with what the inner loops need of it.
  struct Link {
    PortId id;
    PortId reverse;
    uint16_t far;
    uint16_t plane;  // Of `far`.
  };
  struct Switch {
    std::span<const Link> up;
    std::span<const Link> down;
    bool one_way_down = true;  // It has no choice of port towards any host below it.
  };

  // O(switches x sources).
  explicit SearchTables(const Flows& flows);
  SearchTables(const SearchTables&) = delete;

  const Switch& operator[](NodeId at) const { return switches_[at]; }
  // The reach of every switch towards one that has hosts.
  const Reach* Towards(NodeId to) const { return reach_[row_of_[to]].data(); }
  // Whether a switch is above `to`, and has one way down to it.
  bool IsForced(NodeId at, NodeId to) const {
    return switches_[at].one_way_down && !Climbs(Towards(to)[at]);
  }

 private:
  std::vector<Link> links_;
  std::vector<Switch> switches_;
  std::vector<uint32_t> row_of_;
  ByteRows reach_;
};

// A branch and bound. The first and last links of a path are the scarce ones,
// and its plane decides both, so planes are tried in the order of their cost.
// The links in between are free unless they are crowded or have a large surplus.
class PathSearch {
 public:
  // Paths follow the entries of `routes`, and choose only at its gaps.
  PathSearch(const Flows& flows, const SearchTables& tables, const LinkLoads& loads,
             const SlotRoutes& routes);

  // The flow must exist. Its `usual` first port, if any, wins a near tie. The
  // search is cut short once it has a path whose congestion is `tolerable`. The
  // result is valid until the next call.
  const Path& Find(NodeId from, uint32_t slot, PortNum usual, uint32_t tolerable);

 private:
  struct Start {
    int64_t cost;     // Of the first link and the last.
    int32_t arrival;  // Of the last.
  };

  int64_t ListStarts(std::span<const SearchTables::Link> links, NodeId from, PortNum usual);
  void Extend(NodeId at, int64_t cost);
  void Take(PortId link, NodeId far, int64_t cost);
  bool Done() const { return best_cost_ <= start_.cost || (effort_ <= 0 && settled_); }

  const Flows& flows_;
  const SearchTables& tables_;
  const LinkLoads& loads_;
  const SlotRoutes& routes_;
  const int32_t tolerance_;
  const int32_t near_tie_;
  std::vector<uint8_t> turns_;     // By switch: where its next scan of links starts.
  std::vector<int32_t> arrivals_;  // By plane: the cost of the last link.
  std::array<int64_t, 256> starts_{};

  // The search in hand.
  uint32_t slot_ = 0;
  NodeId to_ = kNone;
  const Reach* reach_ = nullptr;
  uint32_t tolerable_ = 0;
  Start start_{};
  int effort_ = 0;
  bool settled_ = false;
  Path path_;
  Path best_;
  int64_t best_cost_ = 0;
};

}  // namespace ibverify::routing
