#include "verify/report/html/link_heat.h"

#include <algorithm>

#include "verify/evidence/result.h"

namespace ibverify {

LinkHeat::LinkHeat(const Topology& topology, std::vector<uint32_t> routes)
    : topology_(topology), routes_(std::move(routes)) {
  std::vector<uint32_t> used;
  for (PortId port = 0; port < routes_.size(); ++port) {
    if (routes_[port] > 0 && topology.IsSwitch(topology.Neighbour(port))) {
      used.push_back(routes_[port]);
    }
  }
  if (used.empty()) return;
  const auto median = used.begin() + used.size() / 2;
  std::ranges::nth_element(used, median);
  for (const double factor : {0.0, 0.75, 1.1, 1.4, 1.9}) {
    limits_.push_back(std::min<double>(factor * *median, UINT32_MAX));
  }
}

unsigned LinkHeat::ColourOf(PortId switch_port) const {
  if (!known() || !topology_.IsSwitch(topology_.Neighbour(switch_port))) return 0;
  const uint32_t most = std::max(routes_[switch_port], routes_[topology_.port(switch_port).peer]);
  return std::ranges::lower_bound(limits_, most) - limits_.begin();
}

std::string LinkHeat::Describe(unsigned colour) const {
  if (colour == 0) return "none";
  const uint64_t least = limits_[colour - 1] + uint64_t{1};
  if (colour == limits_.size()) return Grouped(least) + " or more";
  if (least > limits_[colour]) return "";
  return Grouped(least) + (least == limits_[colour] ? "" : " to " + Grouped(limits_[colour]));
}

}  // namespace ibverify
