#include "src/routing/balanced/link_loads.h"

namespace ibverify::routing {
namespace {

// In flows. A link's credit is capped so that it never hides its crowding.
constexpr int32_t kCrowdingCost = 256;
constexpr int32_t kMostCredit = 64;
constexpr int32_t kMostTolerance = 64;
// Keeps costs within 32 bits.
constexpr int32_t kMostExcess = 24;

}  // namespace

LinkLoads::LinkLoads(const Tree& tree, const LoadBounds& bounds, std::span<const uint32_t> routes)
    : bounds_(bounds), links_(routes.size()) {
  for (PortId link = 0; link < links_.size(); ++link) {
    const int64_t room = int64_t{bounds.fair_routes(link)} - routes[link];
    if (room != 0) rooms_.push_back({link, Weighed(link, room)});
    links_[link].far = tree.Far(link);
  }
  for (NodeId at = 0; at < tree.size(); ++at) {
    flow_routes_ = std::max<int32_t>(flow_routes_, tree.hosts(at).size());
  }
  tolerance_ = std::min<int32_t>(bounds.most_fair_routes() / 8, kMostTolerance * flow_routes_);
  for (int32_t flows = 0; flows <= static_cast<int32_t>(bounds.congestion()) + kMostExcess;
       ++flows) {
    steps_.push_back(Crowding(flows) - Crowding(flows - 1));
  }
}

int32_t LinkLoads::Crowding(int32_t flows) const {
  const int32_t unavoidable = bounds_.congestion();
  const int32_t excess = std::clamp(flows + 1 - unavoidable, 0, kMostExcess);
  return excess * excess * excess * kCrowdingCost * flow_routes_;
}

void LinkLoads::Supply(uint32_t step) {
  for (const auto& [id, routes] : rooms_) {
    const int32_t due = routes * (step + 1) / kSteps - routes * step / kSteps;
    Link& link = links_[id];
    link.cost = std::max(link.cost - due, Crowding(link.flows) - kMostCredit * flow_routes_);
  }
}

}  // namespace ibverify::routing
