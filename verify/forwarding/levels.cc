#include "verify/forwarding/levels.h"

#include <algorithm>
#include <numeric>

namespace ibverify {
namespace {

constexpr unsigned kMostLevelsOfATree = 8;

std::vector<std::vector<NodeId>> SortedNeighbours(const SwitchGraph& graph) {
  std::vector<std::vector<NodeId>> all(graph.switch_count());
  for (NodeId at = 0; at < all.size(); ++at) {
    for (const SwitchGraph::Link& link : graph.LinksFrom(at)) all[at].push_back(link.to);
    std::ranges::sort(all[at]);
    all[at].erase(std::unique(all[at].begin(), all[at].end()), all[at].end());
  }
  return all;
}

std::vector<bool> FindLeaves(const SwitchGraph& graph) {
  const std::vector<std::vector<NodeId>> neighbours = SortedNeighbours(graph);
  std::vector<NodeId> fullest_first(graph.switch_count());
  std::iota(fullest_first.begin(), fullest_first.end(), 0);
  std::ranges::stable_sort(fullest_first, std::greater(),
                           [&](NodeId at) { return graph.HostCount(at); });

  std::vector<bool> leaves(graph.switch_count());
  const auto is_leaf_with_hosts = [&](NodeId at) { return leaves[at] && graph.HostCount(at) > 0; };
  for (const NodeId at : fullest_first) {
    const uint32_t hosts = graph.HostCount(at);
    const auto leaves_with_over = [&](uint32_t count) {
      return std::ranges::count_if(neighbours[at], [&](NodeId other) {
        return leaves[other] && graph.HostCount(other) > count;
      });
    };
    if (hosts > 0) {
      leaves[at] = leaves_with_over(2 * hosts) == 0 && leaves_with_over(hosts) < 2;
    } else if (neighbours[at].size() >= 2 && leaves_with_over(0) == 0) {
      leaves[at] = std::ranges::any_of(neighbours[neighbours[at].front()], [&](NodeId other) {
        return is_leaf_with_hosts(other) &&
               std::ranges::includes(neighbours[other], neighbours[at]);
      });
    }
  }
  return leaves;
}

}  // namespace

Levels::Levels(const SwitchGraph& graph)
    : leaves_(FindLeaves(graph)), levels_(graph.switch_count()) {
  RankAboveLeaves(graph);
  const size_t within_a_level =
      std::ranges::count_if(graph.links(), [&](const SwitchGraph::Link& link) {
        return levels_[graph.topology().port(link.exit).node] == levels_[link.to];
      });
  is_tree_ = graph.links().empty() ||
             (2 * within_a_level < graph.links().size() && highest_ < kMostLevelsOfATree);
}

void Levels::RankAboveLeaves(const SwitchGraph& graph) {
  std::vector<bool> ranked = leaves_;
  std::vector<NodeId> queue;
  for (NodeId at = 0; at < graph.switch_count(); ++at) {
    if (leaves_[at]) queue.push_back(at);
  }
  for (size_t next = 0; next < queue.size(); ++next) {
    for (const SwitchGraph::Link& link : graph.LinksFrom(queue[next])) {
      if (ranked[link.to]) continue;
      ranked[link.to] = true;
      highest_ = levels_[link.to] = levels_[queue[next]] + 1;
      queue.push_back(link.to);
    }
  }
}

}  // namespace ibverify
