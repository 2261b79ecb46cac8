// The load of each link at one point of a sweep over the shifts, and what one
// more flow on it would cost.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "src/routing/balanced/flows.h"

namespace ibverify::routing {

// A link's cost has two parts, both in routes weighed by its rate. Crowding rises
// steeply with the flows above the lower bound of congestion. Surplus is what it
// has been given beyond a steady supply that would end the sweep at its fair share.
class LinkLoads {
 public:
  // A sweep supplies the links in this many equal steps.
  static constexpr uint32_t kSteps = 64;

  // `routes` are those that each link has from the start.
  LinkLoads(const Tree& tree, const LoadBounds& bounds, std::span<const uint32_t> routes);

  int32_t cost(PortId link) const { return links_[link].cost; }
  NodeId far(PortId link) const { return links_[link].far; }

  // A surplus that does no harm, as it is small beside the load of the busiest link.
  int32_t tolerance() const { return tolerance_; }

  // What one more flow on the path would meet.
  uint32_t Congestion(const Path& path) const {
    uint16_t most = 0;
    for (const PortId link : path) most = std::max(most, links_[link].flows);
    return most + 1U;
  }

  // Returns the flows that the link then has in the present shift.
  uint32_t Enter(PortId id) {
    Link& link = links_[id];
    link.cost += CrowdingStep(++link.flows);
    return link.flows;
  }
  void Leave(PortId id) {
    Link& link = links_[id];
    link.cost -= CrowdingStep(link.flows--);
  }
  void AddRoutes(PortId link, int32_t routes) { links_[link].cost += Weighed(link, routes); }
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
    PortId link;
    int64_t routes;
  };

  int64_t Weighed(PortId link, int64_t routes) const {
    return routes * bounds_.weight(link) / LoadBounds::kUnitWeight;
  }
  int32_t Crowding(int32_t flows) const;
  int32_t CrowdingStep(uint16_t flows) const {
    return steps_[std::min<size_t>(flows, steps_.size() - 1)];
  }

  const LoadBounds& bounds_;
  std::vector<Link> links_;
  std::vector<Room> rooms_;
  std::vector<int32_t> steps_;
  int32_t flow_routes_ = 1;  // Of the largest flow.
  int32_t tolerance_ = 0;
};

}  // namespace ibverify::routing
