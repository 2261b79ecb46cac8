#include "src/routing/balanced/load_bounds.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ibverify::routing {
namespace {

// In whole Mb/s, so that the shares are exact. All are 1 if they are equal, or one is unknown.
std::vector<uint64_t> Rates(const Topology& topology, std::span<const PortId> links) {
  std::vector<uint64_t> rates(links.size(), 1);
  const LinkRate first = topology.RateOf(links.front());
  if (std::ranges::all_of(links, [&](PortId link) { return topology.RateOf(link) == first; })) {
    return rates;
  }
  std::ranges::transform(links, rates.begin(), [&](PortId link) {
    return std::llround(1000 * DataGbps(topology.RateOf(link)));
  });
  if (std::ranges::min(rates) == 0) std::ranges::fill(rates, 1);
  return rates;
}

}  // namespace

LoadBounds::LoadBounds(const Tree& tree) : fair_routes_(tree.topology().switch_port_count()) {
  std::vector<uint64_t> reachable(tree.size());
  const int top = tree.level_count() - 1;
  for (NodeId at = 0; at < tree.size(); ++at) {
    reachable[tree.Block(top, at)] += tree.hosts(at).size();
  }
  for (int level = 0; level < top; ++level) {
    std::vector<uint64_t> inside(tree.size());
    std::vector<std::vector<PortId>> uplinks(tree.size());
    for (NodeId at = 0; at < tree.size(); ++at) {
      const NodeId block = tree.Block(level, at);
      if (tree.level(at) > level) continue;
      inside[block] += tree.hosts(at).size();
      for (const PortGroup& group : tree.up(at)) {
        if (tree.level(group.far) <= level) continue;
        uplinks[block].insert(uplinks[block].end(), group.ports.begin(), group.ports.end());
      }
    }
    for (NodeId block = 0; block < tree.size(); ++block) {
      const uint64_t outside = reachable[tree.Block(top, block)] - inside[block];
      if (uplinks[block].empty() || inside[block] == 0 || outside == 0) continue;
      Share(tree.topology(), uplinks[block], inside[block], outside);
    }
  }
  most_fair_routes_ = std::ranges::max(fair_routes_);
}

void LoadBounds::Share(const Topology& topology, std::span<const PortId> uplinks, uint64_t inside,
                       uint64_t outside) {
  // Keeps costs within 32 bits.
  constexpr uint64_t kMostWeight = 64 * uint64_t{kUnitWeight};
  const std::vector<uint64_t> rates = Rates(topology, uplinks);
  const uint64_t total = std::reduce(rates.begin(), rates.end());
  const auto [slowest, fastest] = std::ranges::minmax(rates);
  congestion_ =
      std::max<uint32_t>(congestion_, (std::min(inside, outside) * fastest + total - 1) / total);
  if (slowest != fastest) weights_.resize(fair_routes_.size(), kUnitWeight);
  for (size_t i = 0; i < uplinks.size(); ++i) {
    const uint64_t total_if_all_like_it = rates[i] * uplinks.size();
    const uint32_t fair = inside * outside * rates[i] / total;
    for (const PortId link : {uplinks[i], topology.port(uplinks[i]).peer}) {
      fair_routes_[link] = fair;
      if (slowest == fastest) continue;
      weights_[link] = std::clamp<uint64_t>(
          (kUnitWeight * total + total_if_all_like_it / 2) / total_if_all_like_it, 1, kMostWeight);
      if (total_if_all_like_it * 10 < total * 9) slow_links_.push_back(link);
    }
  }
}

}  // namespace ibverify::routing
