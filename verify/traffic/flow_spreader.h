// Divides flows among their branches: evenly among the ports that each switch may use. Inflows of
// one graph that come together share one pass over the links that they use.
#pragma once

#include <span>
#include <vector>

#include "verify/traffic/flow_graphs.h"
#include "verify/traffic/link_weights.h"

namespace ibverify {

// For one thread.
class FlowSpreader {
 public:
  // Adds to `loads`, by link. Inflows may be negative, and are followed only until they cancel.
  void Spread(std::span<const Inflow> inflows, std::span<double> loads);

 private:
  void Add(const FlowGraph& graph, uint32_t vertex, double flows);
  void Forward(const FlowGraph& graph, uint32_t vertex, std::span<double> loads);

  std::vector<double> waiting_;                  // Flows, by vertex.
  std::vector<std::vector<uint32_t>> by_links_;  // Those vertices, by the links still to go.
};

// For each inflow, the highest weighted load on any link of its branches.
std::vector<double> Bottlenecks(std::span<const Inflow> inflows, std::span<const double> loads,
                                const LinkWeights& weights);

}  // namespace ibverify
