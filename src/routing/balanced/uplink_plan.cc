#include "src/routing/balanced/uplink_plan.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "src/fabric/joined_sets.h"

namespace ibverify::routing {
namespace {

// Names a parent in a way that holds across pods: by its plane, and by which of
// the pod's switches in that plane it is.
using Position = std::pair<NodeId, uint32_t>;

struct PlannedCable {
  Position position;
  uint32_t cable;  // Among parallel ones.
};

// The parents of one level. A cluster is the switches that share parents.
class ParentPositions {
 public:
  ParentPositions(const Tree& tree, int level)
      : clusters_(tree.size()), positions_(tree.size(), {kNone, 0}) {
    std::vector<bool> is_parent(tree.size());
    for (const NodeId at : tree.switches(level)) {
      for (const PortGroup& group : tree.up(at)) {
        if (tree.Carries(group.far)) {
          clusters_.Join(at, group.far);
          is_parent[group.far] = true;
        }
        if (!tree.Carries(at)) break;
      }
    }
    std::map<std::pair<NodeId, NodeId>, uint32_t> taken;
    for (NodeId parent = 0; parent < tree.size(); ++parent) {
      if (!is_parent[parent]) continue;
      const NodeId cluster = clusters_.Find(parent);
      positions_[parent] = {tree.Plane(parent), taken[{cluster, tree.Plane(parent)}]++};
      parents_[cluster][positions_[parent]] = parent;
    }
  }

  Position PositionOf(NodeId parent) const { return positions_[parent]; }
  const std::map<Position, NodeId>& ParentsOf(NodeId child) {
    return parents_[clusters_.Find(child)];
  }

 private:
  JoinedSets clusters_;
  std::vector<Position> positions_;
  std::map<NodeId, std::map<Position, NodeId>> parents_;
};

// For each plane of a level, the cables of a switch that lacks none: one to
// each position, then a second where most switches have one, and so on.
std::map<NodeId, std::vector<PlannedCable>> FullSets(const Tree& tree, int level,
                                                     const ParentPositions& positions) {
  std::map<NodeId, std::map<Position, std::vector<size_t>>> widths;
  for (const NodeId at : tree.switches(level)) {
    auto& by_position = widths[tree.Plane(at)];
    for (const PortGroup& group : tree.up(at)) {
      if (!tree.Carries(at) || !tree.Carries(group.far)) continue;
      by_position[positions.PositionOf(group.far)].push_back(group.ports.size());
    }
  }
  std::map<NodeId, std::vector<PlannedCable>> sets;
  for (auto& [plane, by_position] : widths) {
    std::vector<PlannedCable>& set = sets[plane];
    for (auto& [position, seen] : by_position) {
      const auto median = seen.begin() + seen.size() / 2;
      std::ranges::nth_element(seen, median);
      for (uint32_t cable = 0; cable < *median; ++cable) set.push_back({position, cable});
    }
    std::ranges::stable_sort(set, {}, &PlannedCable::cable);
  }
  return sets;
}

UplinkPlan::Uplink FindUplink(const Tree& tree, NodeId at,
                              const std::map<Position, NodeId>& parents, PlannedCable wanted) {
  const auto found = parents.find(wanted.position);
  if (found == parents.end()) return {};
  const auto group = std::ranges::lower_bound(tree.up(at), found->second, {}, &PortGroup::far);
  if (group == tree.up(at).end() || group->far != found->second ||
      wanted.cable >= group->ports.size()) {
    return {found->second, kNoRoute};
  }
  return {found->second, tree.topology().port(group->ports[wanted.cable]).number};
}

uint64_t SlotsOfLargestBlock(const Tree& tree, const HostOrder& order, int level) {
  std::vector<uint64_t> slots(tree.size());
  for (const Run& run : order.runs) {
    if (tree.level(run.at) <= std::min(level, tree.leaf_level())) {
      slots[tree.Block(level, run.at)] += run.size;
    }
  }
  return std::ranges::max(slots);
}

}  // namespace

UplinkPlan::UplinkPlan(const Tree& tree, const HostOrder& order) : uplinks_(tree.size()) {
  // Of every `cycle` slots, `passing` come through any one switch of the level.
  uint64_t cycle = 1;
  uint64_t passing = 1;
  for (int level = 0; level < tree.level_count(); ++level) {
    AddLevel(tree, level, (SlotsOfLargestBlock(tree, order, level) * passing + cycle - 1) / cycle);
    const std::vector<Share>& shares = shares_.back();
    if (cycle > order.slots.size()) continue;
    const uint64_t common = std::gcd(passing, shares.size());
    cycle *= shares.size() / common;
    passing = passing / common * shares.front().share;
    if (cycle < order.slots.size()) cycle_ = cycle;
  }
}

// `demand` is the most destinations below one switch that come through it.
void UplinkPlan::AddLevel(const Tree& tree, int level, uint64_t demand) {
  ParentPositions positions(tree, level);
  const auto sets = FullSets(tree, level, positions);
  std::vector<PlannedCable> widest;
  for (const auto& [plane, set] : sets) {
    if (set.size() > widest.size()) widest = set;
  }
  if (widest.empty()) {
    shares_.push_back({{0, 1}});
    for (const NodeId at : tree.switches(level)) uplinks_[at].resize(1);
    return;
  }
  const bool remainder = demand > widest.size() && demand % widest.size() != 0;
  const size_t count = remainder ? demand : widest.size();
  const size_t rounds = count / widest.size();

  std::map<Position, uint32_t> assigned;
  std::vector<Share>& shares = shares_.emplace_back();
  for (size_t i = 0; i < rounds * widest.size(); ++i) {
    shares.push_back({assigned[widest[i % widest.size()].position]++, 0});
  }
  for (size_t i = 0; i < shares.size(); ++i)
    shares[i].share = assigned[widest[i % widest.size()].position];
  shares.resize(count, Share(shares.front()));

  for (const NodeId at : tree.switches(level)) {
    const std::vector<PlannedCable>& set = sets.at(tree.Plane(at));
    const std::map<Position, NodeId>& parents = positions.ParentsOf(at);
    uplinks_[at].resize(count);
    for (size_t i = 0; i < rounds * set.size(); ++i) {
      uplinks_[at][i] = FindUplink(tree, at, parents, set[i % set.size()]);
    }
  }
}

std::vector<std::vector<uint16_t>> UplinkPlan::Assign(size_t slots, unsigned rotation) const {
  std::vector<std::vector<uint16_t>> assigned(shares_.size(), std::vector<uint16_t>(slots));
  for (uint32_t slot = 0; slot < slots; ++slot) {
    // Its place among the destinations that come through the same switch.
    uint32_t place = slot + rotation;
    for (int level = 0; level < static_cast<int>(shares_.size()); ++level) {
      const uint32_t count = shares_[level].size();
      const Share uplink = shares_[level][assigned[level][slot] = place % count];
      place = place / count * uplink.share + uplink.turn;
    }
  }
  return assigned;
}

}  // namespace ibverify::routing
