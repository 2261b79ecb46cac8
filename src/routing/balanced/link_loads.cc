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

LinkLoads::LinkLoads(const Flows& flows, const LinkTable& table, std::span<const uint32_t> routes,
                     const Bias& bias)
    : bounds_(flows.bounds()),
      table_(table),
      uncrowded_(bounds_.congestion() + bias.free_crowding),
      links_(table.size()) {
  const Tree& tree = flows.tree();
  links_[Raw(kNoLink)] = {.cost = kMissing, .far = UINT16_MAX};
  for (uint32_t id = Raw(UpwardsOn(1)); id < links_.size(); ++id) {
    const PortId port = table.PortOf(LinkId{id});
    const int64_t room = int64_t{bounds_.fair_routes(port)} - routes[port];
    if (room != 0) rooms_.push_back({LinkId{id}, Weighed(LinkId{id}, room)});
    links_[id].far = tree.Far(port);
  }
  for (NodeId at = 0; at < tree.size(); ++at) {
    flow_routes_ = std::max<int32_t>(flow_routes_, tree.hosts(at).size());
  }
  // A flow is placed by the cost before it, and weighs more on a slow link.
  for (const PortId port : bounds_.slow_links()) {
    const LinkId link = table.LinkOf(port);
    links_[Raw(link)].cost = Weighed(link, flow_routes_) - flow_routes_;
  }
  for (PortId port = 0; port < bias.tolls.size(); ++port) {
    if (bias.tolls[port] != 0) AddRoutes(table.LinkOf(port), bias.tolls[port]);
  }
  tolerance_ = std::min<int32_t>(bounds_.most_fair_routes() / 8, kMostTolerance * flow_routes_);
  for (int32_t flows = 0; flows <= uncrowded_ + kMostExcess; ++flows) {
    steps_.push_back(Crowding(flows) - Crowding(flows - 1));
  }
}

int32_t LinkLoads::Crowding(int32_t flows) const {
  const int32_t excess = std::clamp(flows + 1 - uncrowded_, 0, kMostExcess);
  return excess * excess * excess * kCrowdingCost * flow_routes_;
}

void LinkLoads::Supply(uint32_t step) {
  for (const auto& [id, routes] : rooms_) {
    const int32_t due = routes * (step + 1) / kSteps - routes * step / kSteps;
    Link& link = links_[Raw(id)];
    link.cost = std::max(link.cost - due, Crowding(link.flows) - kMostCredit * flow_routes_);
  }
}

}  // namespace ibverify::routing
