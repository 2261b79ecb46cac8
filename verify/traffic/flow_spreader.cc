#include "verify/traffic/flow_spreader.h"

#include <cmath>
#include <utility>

namespace ibverify {
namespace {

// What rounding leaves of amounts that cancel is far less than this.
constexpr double kNegligibleFlows = 1e-13;

class BottleneckFinder {
 public:
  BottleneckFinder(std::span<const double> loads, const LinkWeights& weights)
      : loads_(loads), weights_(weights) {}

  double From(const FlowGraph& graph, uint32_t vertex) {
    if (known_.size() < graph.split_of.size()) known_.resize(graph.split_of.size());
    if (known_[vertex].graph != &graph) Find(graph, vertex);
    return known_[vertex].load;
  }

 private:
  struct Known {
    const FlowGraph* graph = nullptr;
    double load = 0;
  };

  void Find(const FlowGraph& graph, uint32_t vertex) {
    double most = 0;
    for (const auto [link, to] : graph[vertex].hops) {
      if (known_[to].graph != &graph) Find(graph, to);
      most = std::max(most, std::max(known_[to].load, loads_[link] * weights_.Of(link)));
    }
    known_[vertex] = {&graph, most};
  }

  std::span<const double> loads_;
  const LinkWeights& weights_;
  std::vector<Known> known_;  // By vertex.
};

}  // namespace

void FlowSpreader::Spread(std::span<const Inflow> inflows, std::span<double> loads) {
  for (size_t next = 0; next < inflows.size();) {
    const FlowGraph& graph = *inflows[next].graph;
    waiting_.resize(std::max(waiting_.size(), graph.split_of.size()));
    uint32_t most_links = 0;
    for (; next < inflows.size() && inflows[next].graph == &graph; ++next) {
      most_links = std::max(most_links, graph[inflows[next].vertex].links);
      by_links_.resize(std::max<size_t>(by_links_.size(), most_links + 1));
      Add(graph, inflows[next].vertex, inflows[next].flows);
    }
    // A vertex has more links to go than any that it forwards to.
    for (uint32_t links = most_links + 1; links-- > 0; by_links_[links].clear()) {
      for (const uint32_t vertex : by_links_[links]) Forward(graph, vertex, loads);
    }
  }
}

inline void FlowSpreader::Add(const FlowGraph& graph, uint32_t vertex, double flows) {
  if (waiting_[vertex] == 0) by_links_[graph[vertex].links].push_back(vertex);
  waiting_[vertex] += flows;
}

inline void FlowSpreader::Forward(const FlowGraph& graph, uint32_t vertex,
                                  std::span<double> loads) {
  const double flows = std::exchange(waiting_[vertex], 0);
  if (std::abs(flows) < kNegligibleFlows) return;
  const FlowSplit& split = graph[vertex];
  const double share = flows / split.ports;
  for (const auto [link, to] : split.hops) {
    loads[link] += share;
    Add(graph, to, share);
  }
}

std::vector<double> Bottlenecks(std::span<const Inflow> inflows, std::span<const double> loads,
                                const LinkWeights& weights) {
  BottleneckFinder finder(loads, weights);
  std::vector<double> found;
  for (const Inflow& inflow : inflows) found.push_back(finder.From(*inflow.graph, inflow.vertex));
  return found;
}

}  // namespace ibverify
