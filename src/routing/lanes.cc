#include "src/routing/lanes.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "src/fabric/joined_sets.h"

namespace ibverify::routing {
namespace {

// Names a parent in a way that holds across pods: by its plane, and by which of
// the pod's switches in that plane it is.
using Seat = std::pair<NodeId, uint32_t>;

struct SeatedCable {
  Seat seat;
  uint32_t cable;  // Among parallel ones.
};

// The parents of one level. A cluster is the switches that share parents.
class Seating {
 public:
  Seating(const Tree& tree, int level) : clusters_(tree.size()), seats_(tree.size(), {kNone, 0}) {
    std::vector<bool> is_parent(tree.size());
    for (const NodeId at : tree.switches(level)) {
      for (const PortGroup& group : tree.up(at)) {
        clusters_.Join(at, group.far);
        is_parent[group.far] = true;
      }
    }
    std::map<std::pair<NodeId, NodeId>, uint32_t> taken;
    for (NodeId parent = 0; parent < tree.size(); ++parent) {
      if (!is_parent[parent]) continue;
      const NodeId cluster = clusters_.Find(parent);
      seats_[parent] = {tree.Plane(parent), taken[{cluster, tree.Plane(parent)}]++};
      parents_[cluster][seats_[parent]] = parent;
    }
  }

  Seat SeatOf(NodeId parent) const { return seats_[parent]; }
  const std::map<Seat, NodeId>& ParentsOf(NodeId child) { return parents_[clusters_.Find(child)]; }

 private:
  JoinedSets clusters_;
  std::vector<Seat> seats_;
  std::map<NodeId, std::map<Seat, NodeId>> parents_;
};

// For each plane of a level, the cables of a switch that lacks none: one to
// each seat, then a second where most switches have one, and so on.
std::map<NodeId, std::vector<SeatedCable>> FullSets(const Tree& tree, int level,
                                                    const Seating& seating) {
  std::map<NodeId, std::map<Seat, std::vector<size_t>>> widths;
  for (const NodeId at : tree.switches(level)) {
    auto& by_seat = widths[tree.Plane(at)];
    for (const PortGroup& group : tree.up(at)) {
      by_seat[seating.SeatOf(group.far)].push_back(group.ports.size());
    }
  }
  std::map<NodeId, std::vector<SeatedCable>> sets;
  for (auto& [plane, by_seat] : widths) {
    std::vector<SeatedCable>& set = sets[plane];
    for (auto& [seat, seen] : by_seat) {
      const auto median = seen.begin() + seen.size() / 2;
      std::ranges::nth_element(seen, median);
      for (uint32_t cable = 0; cable < *median; ++cable) set.push_back({seat, cable});
    }
    std::ranges::stable_sort(set, {}, &SeatedCable::cable);
  }
  return sets;
}

Lanes::Lane FindLane(const Tree& tree, NodeId at, const std::map<Seat, NodeId>& parents,
                     SeatedCable wanted) {
  const auto seated = parents.find(wanted.seat);
  if (seated == parents.end()) return {};
  const auto group = std::ranges::lower_bound(tree.up(at), seated->second, {}, &PortGroup::far);
  if (group == tree.up(at).end() || group->far != seated->second ||
      wanted.cable >= group->ports.size()) {
    return {seated->second, kNoRoute};
  }
  return {seated->second, tree.topology().port(group->ports[wanted.cable]).number};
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

Lanes::Lanes(const Tree& tree, const HostOrder& order)
    : leaf_level_(tree.leaf_level()), lanes_(tree.size()) {
  // Of every `cycle` slots, `passing` come through any one switch of the level.
  uint64_t cycle = 1;
  uint64_t passing = 1;
  for (int level = 0; level < tree.level_count(); ++level) {
    AddLevel(tree, level, (SlotsOfLargestBlock(tree, order, level) * passing + cycle - 1) / cycle);
    const std::vector<Share>& shares = shares_.back();
    if (level < leaf_level_ || cycle > order.slots.size()) continue;
    const uint64_t common = std::gcd(passing, shares.size());
    cycle *= shares.size() / common;
    passing = passing / common * shares.front().share;
    if (cycle < order.slots.size()) cycle_ = cycle;
  }
}

// `demand` is the most destinations below one switch that come through it.
void Lanes::AddLevel(const Tree& tree, int level, uint64_t demand) {
  Seating seating(tree, level);
  const auto sets = FullSets(tree, level, seating);
  std::vector<SeatedCable> widest;
  for (const auto& [plane, set] : sets) {
    if (set.size() > widest.size()) widest = set;
  }
  if (widest.empty()) {
    shares_.push_back({{0, 1}});
    for (const NodeId at : tree.switches(level)) lanes_[at].resize(1);
    return;
  }
  const bool remainder = demand > widest.size() && demand % widest.size() != 0;
  const size_t count = remainder ? demand : widest.size();
  const size_t rounds = count / widest.size();

  std::map<Seat, uint32_t> dealt;
  std::vector<Share>& shares = shares_.emplace_back();
  for (size_t i = 0; i < rounds * widest.size(); ++i) {
    shares.push_back({dealt[widest[i % widest.size()].seat]++, 0});
  }
  for (size_t i = 0; i < shares.size(); ++i)
    shares[i].share = dealt[widest[i % widest.size()].seat];
  shares.resize(count, Share(shares.front()));

  for (const NodeId at : tree.switches(level)) {
    const std::vector<SeatedCable>& set = sets.at(tree.Plane(at));
    const std::map<Seat, NodeId>& parents = seating.ParentsOf(at);
    lanes_[at].resize(count);
    for (size_t i = 0; i < rounds * set.size(); ++i) {
      lanes_[at][i] = FindLane(tree, at, parents, set[i % set.size()]);
    }
  }
}

std::vector<std::vector<uint16_t>> Lanes::Deal(size_t slots, unsigned rotation) const {
  std::vector<std::vector<uint16_t>> dealt(shares_.size(), std::vector<uint16_t>(slots));
  for (uint32_t slot = 0; slot < slots; ++slot) {
    // Its place among the destinations that come through the same switch.
    uint32_t place = slot + rotation;
    for (int level = 0; level < static_cast<int>(shares_.size()); ++level) {
      const uint32_t count = shares_[level].size();
      const Share lane = shares_[level][dealt[level][slot] = place % count];
      if (level >= leaf_level_) place = place / count * lane.share + lane.turn;
    }
  }
  return dealt;
}

}  // namespace ibverify::routing
