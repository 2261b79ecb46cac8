#include "src/routing/tree/tree.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "src/fabric/joined_sets.h"
#include "src/routing/tree/ranking.h"

namespace ibverify::routing {
namespace {

// Names each of `members`, which ascend, by the lowest of them in its set.
void NameByLowest(JoinedSets& joined, std::span<const NodeId> members, std::vector<NodeId>& names) {
  std::vector<NodeId> lowest(names.size(), kNone);
  for (const NodeId at : members) {
    NodeId& name = lowest[joined.Find(at)];
    names[at] = name = std::min(name, at);
  }
}

}  // namespace

Tree::Tree(const Topology& topology, std::span<const NodeId> roots)
    : SwitchGraph(topology),
      levels_(RankSwitches(*this, roots)),
      by_level_(std::ranges::max(levels_) + 1),
      up_(size()),
      down_(size()) {
  std::vector<size_t> hosts_by_level(level_count());
  for (NodeId at = 0; at < size(); ++at) {
    by_level_[level(at)].push_back(at);
    hosts_by_level[level(at)] += hosts(at).size();
    for (const PortGroup& group : groups(at)) {
      if (level(group.far) > level(at)) up_[at].push_back(group);
      if (level(group.far) < level(at)) down_[at].push_back(group);
    }
  }
  leaf_level_ = std::ranges::max_element(hosts_by_level) - hosts_by_level.begin();
  FindBlocks();
  FindCarriers();
  FindPlanes();
}

void Tree::FindBlocks() {
  JoinedSets joined(size());
  std::vector<NodeId> all(size());
  std::iota(all.begin(), all.end(), 0);
  for (const std::vector<NodeId>& members : by_level_) {
    for (const NodeId at : members) {
      for (const PortGroup& group : down(at)) joined.Join(at, group.far);
    }
    NameByLowest(joined, all, blocks_.emplace_back(size()));
  }
}

void Tree::FindCarriers() {
  carries_.resize(size());
  std::vector<NodeId> leaves;
  for (const NodeId at : switches(leaf_level_)) {
    carries_[at] = !hosts(at).empty();
    if (carries_[at]) leaves.push_back(at);
  }
  const auto blocks_at = [&](int level) {
    std::set<NodeId> blocks;
    for (const NodeId at : leaves) blocks.insert(Block(level, at));
    return blocks.size();
  };
  const size_t parts = blocks_at(level_count() - 1);
  for (int level = leaf_level_; blocks_at(level) > parts; ++level) {
    for (const NodeId at : switches(level)) {
      if (!carries_[at]) continue;
      for (const PortGroup& group : up(at)) carries_[group.far] = true;
    }
  }
}

// A switch that carries nothing must not join planes. It is in that of its first parent.
void Tree::FindPlanes() {
  JoinedSets joined(size());
  planes_.resize(size());
  for (int level = level_count() - 1; level >= 0; --level) {
    for (const NodeId at : switches(level)) {
      for (const PortGroup& group : up(at)) {
        if (Carries(group.far)) joined.Join(at, group.far);
        if (!Carries(at)) break;
      }
    }
    NameByLowest(joined, switches(level), planes_);
  }
}

}  // namespace ibverify::routing
