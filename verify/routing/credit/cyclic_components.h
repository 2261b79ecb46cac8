// The parts of a directed graph that have cycles, each with a shortest one.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace ibverify {

using Edge = std::pair<uint32_t, uint32_t>;

// A strongly connected component that has a cycle.
struct CyclicComponent {
  std::vector<uint32_t> cycle;     // A shortest one, from its lowest vertex on.
  std::vector<uint32_t> vertices;  // In order.
};

// In the order of their cycles. Linear in the edges if there are none.
std::vector<CyclicComponent> CyclicComponents(uint32_t vertex_count,
                                              const std::vector<Edge>& edges);

}  // namespace ibverify
