// What no routing can beat: the hosts of a leaf or a pod share its uplinks.
#pragma once

#include <cstdint>
#include <vector>

#include "src/routing/tree/tree.h"

namespace ibverify::routing {

class LoadBounds {
 public:
  static constexpr int32_t kUnitWeight = 16;

  // O(cables x levels).
  explicit LoadBounds(const Tree& tree);

  // The routes on a link if the uplinks of its leaf or pod share theirs by rate.
  uint32_t fair_routes(PortId link) const { return fair_routes_[link]; }
  uint32_t most_fair_routes() const { return most_fair_routes_; }
  // The least that the worst shift can have, in flows on a link of the fastest rate.
  uint32_t congestion() const { return congestion_; }

  // Whether any link has another weight than kUnitWeight.
  bool weighs() const { return !weights_.empty(); }
  // What a route on a link weighs: kUnitWeight at the mean rate of those uplinks,
  // and twice that at half the rate.
  int32_t weight(PortId link) const { return weights_.empty() ? kUnitWeight : weights_[link]; }
  // The links, in both directions, that an equal share of routes would overload.
  std::span<const PortId> slow_links() const { return slow_links_; }

 private:
  void Share(const Topology& topology, std::span<const PortId> uplinks, uint64_t inside,
             uint64_t outside);

  std::vector<uint32_t> fair_routes_;
  uint32_t most_fair_routes_ = 0;
  uint32_t congestion_ = 1;
  std::vector<uint16_t> weights_;  // Empty while all are kUnitWeight.
  std::vector<PortId> slow_links_;
};

}  // namespace ibverify::routing
