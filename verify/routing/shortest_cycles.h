// The shortest cycles of a directed graph.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace ibverify {

using Edge = std::pair<uint32_t, uint32_t>;

// One shortest cycle from each strongly connected component that has any, each
// starting at its lowest vertex, in the order of those. Linear without cycles.
std::vector<std::vector<uint32_t>> ShortestCycles(uint32_t vertex_count,
                                                  const std::vector<Edge>& edges);

}  // namespace ibverify
