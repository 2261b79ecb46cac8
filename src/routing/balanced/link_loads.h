// The load of each link at one point of a sweep over the shifts, and what one
// more flow on it would cost.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "src/routing/balanced/flows.h"

namespace ibverify::routing {

// A link's cost has two parts, both in routes. Crowding is steep in the
// congestion above the lower bound. Its lead is how far it is ahead of the pace
// that would end the sweep at its fair share of routes.
class LinkLoads {
 public:
  // `routes` are those that each link has from the start.
  LinkLoads(const Tree& tree, const LoadBounds& bounds, std::span<const uint32_t> routes);

  int32_t cost(PortId link) const { return links_[link].cost; }
  NodeId far(PortId link) const { return links_[link].far; }

  // A lead that does no harm, as it is small beside the load of the busiest link.
  int32_t grace() const { return grace_; }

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
  void AddRoutes(PortId link, int32_t routes) { links_[link].cost += routes; }
  // Moves the pace on from `done` to `done` + 1 of `steps`.
  void Advance(uint32_t done, uint32_t steps);

 private:
  // Eight bytes, to keep all links of a large tree in the cache. A subnet has under 2^16 switches.
  struct Link {
    int32_t cost = 0;
    uint16_t flows = 0;
    uint16_t far = 0;
  };

  int32_t Crowding(int32_t flows) const;
  int32_t CrowdingStep(uint16_t flows) const {
    return steps_[std::min<size_t>(flows, steps_.size() - 1)];
  }

  std::vector<Link> links_;
  std::vector<int32_t> room_;  // The routes that would bring each link to its fair share.
  std::vector<int32_t> steps_;
  int32_t unavoidable_;
  int32_t flow_routes_ = 1;  // Of the largest flow.
  int32_t grace_ = 0;
};

}  // namespace ibverify::routing
