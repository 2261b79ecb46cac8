#include "verify/resilience/bandwidth.h"

#include <algorithm>
#include <map>

#include "verify/forwarding/pods/pods.h"

namespace ibverify {

Uplinks::Uplinks(const SwitchGraph& graph, const Levels& levels)
    : graph_(graph),
      rates_known_(std::ranges::all_of(graph.links(),
                                       [&](const SwitchGraph::Link& link) {
                                         return DataGbps(graph.topology().RateOf(link.exit)) > 0;
                                       })),
      unit_of_uplink_(graph.topology().switch_port_count(), kNone),
      units_with_(graph.switch_count()) {
  const Pods pods(graph, levels);
  const bool tree = levels.is_tree();
  const unsigned top = tree ? levels.highest() : 0;
  const auto level_of = [&](NodeId at) { return tree ? levels.Of(at) : 0; };
  std::map<std::pair<unsigned, NodeId>, uint32_t> index_of;
  const auto unit_of = [&](NodeId at, unsigned level) {
    const NodeId first_leaf = tree ? pods.Of(at, level) : at;
    const auto [found, added] = index_of.try_emplace({level, first_leaf}, units_.size());
    if (added) units_.push_back({{.first_leaf = first_leaf, .level = level}});
    return found->second;
  };
  for (NodeId at = 0; at < graph.switch_count(); ++at) {
    for (unsigned level = level_of(at); level <= top && graph.HostCount(at) > 0; ++level) {
      units_with_[at].push_back(unit_of(at, level));
      ++units_[units_with_[at].back()].whole.leaves;
    }
  }
  for (NodeId at = 0; at < graph.switch_count(); ++at) {
    const uint32_t unit = unit_of(at, level_of(at));
    const uint32_t leaves = units_[unit].whole.leaves;
    // A pod that has every host needs no level above it.
    if (leaves == 0 || (tree && leaves == units_[unit_of(at, top)].whole.leaves)) continue;
    for (const SwitchGraph::Link& link : graph.LinksFrom(at)) {
      if (tree ? levels.Of(link.to) <= levels.Of(at) : link.to == at) continue;
      unit_of_uplink_[link.exit] = unit;
      ++units_[unit].whole.cables;
      units_[unit].bandwidth += BandwidthOf(link.exit);
    }
  }
}

double Uplinks::BandwidthOf(PortId port) const {
  return rates_known_ ? DataGbps(graph_.topology().RateOf(port)) : 1;
}

bool Uplinks::any() const {
  return std::ranges::any_of(units_, [](const Unit& unit) { return unit.whole.cables > 0; });
}

std::vector<KeptUplinks> Uplinks::After(const LostPorts& lost) const {
  struct Damage {
    uint32_t leaves = 0;
    uint32_t cables = 0;
    double bandwidth = 0;
  };
  std::map<uint32_t, Damage> by_unit;
  for (const PortId port : lost.all()) {
    if (port >= unit_of_uplink_.size() || unit_of_uplink_[port] == kNone) continue;
    Damage& damage = by_unit[unit_of_uplink_[port]];
    ++damage.cables;
    damage.bandwidth += BandwidthOf(port);
  }
  for (const NodeId at : lost.switches()) {
    for (const uint32_t unit : units_with_[at]) ++by_unit[unit].leaves;
  }
  std::vector<KeptUplinks> kept;
  for (const auto& [index, damage] : by_unit) {
    const Unit& unit = units_[index];
    if (damage.cables == 0 || damage.leaves == unit.whole.leaves) continue;
    kept.push_back(unit.whole);
    kept.back().cables_lost = damage.cables;
    kept.back().share = (unit.bandwidth - damage.bandwidth) / unit.bandwidth;
  }
  std::ranges::stable_sort(kept, {}, &KeptUplinks::share);
  return kept;
}

}  // namespace ibverify
