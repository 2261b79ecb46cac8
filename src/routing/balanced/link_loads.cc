#include "src/routing/balanced/link_loads.h"

namespace ibverify::routing {
namespace {

// In flows. A link's arrears are capped so that they never hide its crowding.
constexpr int32_t kCrowdingCost = 256;
constexpr int32_t kMostArrears = 64;
constexpr int32_t kMostGrace = 64;
// Keeps costs within 32 bits.
constexpr int32_t kMostExcess = 24;

}  // namespace

LinkLoads::LinkLoads(const Tree& tree, const LoadBounds& bounds, std::span<const uint32_t> routes)
    : links_(routes.size()), unavoidable_(bounds.congestion) {
  for (PortId link = 0; link < links_.size(); ++link) {
    room_.push_back(static_cast<int32_t>(bounds.fair_routes[link] - routes[link]));
    links_[link].far = tree.Far(link);
  }
  for (NodeId at = 0; at < tree.size(); ++at) {
    flow_routes_ = std::max<int32_t>(flow_routes_, tree.hosts(at).size());
  }
  grace_ = std::min<int32_t>(std::ranges::max(bounds.fair_routes) / 8, kMostGrace * flow_routes_);
  for (int32_t flows = 0; flows <= unavoidable_ + kMostExcess; ++flows) {
    steps_.push_back(Crowding(flows) - Crowding(flows - 1));
  }
}

int32_t LinkLoads::Crowding(int32_t flows) const {
  const int32_t excess = std::clamp(flows + 1 - unavoidable_, 0, kMostExcess);
  return excess * excess * excess * kCrowdingCost * flow_routes_;
}

void LinkLoads::Advance(uint32_t done, uint32_t steps) {
  constexpr int kFraction = 16;
  const int64_t from = (int64_t{done} << kFraction) / steps;
  const int64_t to = (int64_t{done + 1} << kFraction) / steps;
  for (PortId id = 0; id < links_.size(); ++id) {
    const int32_t due = (room_[id] * to >> kFraction) - (room_[id] * from >> kFraction);
    Link& link = links_[id];
    link.cost = std::max(link.cost - due, Crowding(link.flows) - kMostArrears * flow_routes_);
  }
}

}  // namespace ibverify::routing
