// The load of each link at one point of a sweep over the shifts, and what one
// more flow on it would cost.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "src/routing/balanced/link_table.h"

namespace ibverify::routing {

// Steers flows away from links that an earlier sweep overloaded.
struct Bias {
  std::vector<uint32_t>
      tolls;  // By port, if any: the link is as dear as with that many more routes.
  uint32_t free_crowding = 0;  // The flows above the lower bound of congestion that cost nothing.
};

// A link's cost has two parts, both in routes weighed by its rate. Crowding rises
// steeply with the flows above the lower bound of congestion. Surplus is what it
// has been given beyond a steady supply that would end the sweep at its fair share.
class LinkLoads {
 public:
  // A sweep supplies the links in this many equal steps.
  static constexpr uint32_t kSteps = 64;

  // The cost of kNoLink.
  static constexpr int32_t kMissing = INT32_MAX;

  // `routes` are those that each port has from the start.
  LinkLoads(const Flows& flows, const LinkTable& table, std::span<const uint32_t> routes,
            const Bias& bias = {});

  int32_t cost(LinkId link) const { return links_[Raw(link)].cost; }
  NodeId far(LinkId link) const { return links_[Raw(link)].far; }

  // A surplus that does no harm, as it is small beside the load of the busiest link.
  int32_t tolerance() const { return tolerance_; }

  // What one more flow on the path would meet.
  uint32_t Congestion(const LinkPath& path) const {
    uint16_t most = 0;
    for (const LinkId link : path) most = std::max(most, links_[Raw(link)].flows);
    return most + 1U;
  }

  // Returns the flows that the link then has in the present shift.
  uint32_t Enter(LinkId id) {
    Link& link = links_[Raw(id)];
    link.cost += CrowdingStep(++link.flows);
    return link.flows;
  }
  void Leave(LinkId id) {
    Link& link = links_[Raw(id)];
    link.cost -= CrowdingStep(link.flows--);
  }
  void AddRoutes(LinkId link, int32_t routes) { links_[Raw(link)].cost += Weighed(link, routes); }
  // Credits each link with what one step, below kSteps, should give it. O(links off their share).
  void Supply(uint32_t step);

 private:
  // Eight bytes, to keep all links of a large tree in the cache. A subnet has under 2^16 switches.
  struct Link {
    int32_t cost = 0;
    uint16_t flows = 0;
    uint16_t far = 0;
  };
  // What would bring a link to its fair share.
  struct Room {
    LinkId link;
    int64_t routes;
  };

  int64_t Weighed(LinkId link, int64_t routes) const {
    if (!bounds_.weighs()) return routes;
    return routes * bounds_.weight(table_.PortOf(link)) / LoadBounds::kUnitWeight;
  }
  int32_t Crowding(int32_t flows) const;
  int32_t CrowdingStep(uint16_t flows) const {
    return steps_[std::min<size_t>(flows, steps_.size() - 1)];
  }

  const LoadBounds& bounds_;
  const LinkTable& table_;
  const int32_t uncrowded_;  // The most flows that a link takes at no cost.
  std::vector<Link> links_;
  std::vector<Room> rooms_;
  std::vector<int32_t> steps_;
  int32_t flow_routes_ = 1;  // Of the largest flow.
  int32_t tolerance_ = 0;
};

}  // namespace ibverify::routing
