#include "verify/routing/credit/cyclic_components.h"

#include <algorithm>
#include <array>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>
#include <boost/range/iterator_range_core.hpp>

namespace ibverify {
namespace {

using Graph =
    boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                       boost::no_property, uint32_t, uint32_t>;

auto Successors(const Graph& graph, uint32_t vertex) {
  return boost::make_iterator_range(adjacent_vertices(vertex, graph));
}

// Tries each vertex in turn for a cycle shorter than its component's best, and
// then removes it, with all that can no longer lie on a cycle.
class CycleSearch {
 public:
  // `edges` lie within components.
  CycleSearch(uint32_t vertex_count, std::vector<Edge> edges)
      : forward_(boost::edges_are_unsorted_multi_pass, edges.begin(), edges.end(), vertex_count),
        backward_(Reversed(vertex_count, edges)),
        vertices_(vertex_count) {
    for (uint32_t v = 0; v < vertex_count; ++v) {
      vertices_[v].degree = {out_degree(v, forward_), out_degree(v, backward_)};
      vertices_[v].removed = vertices_[v].degree[0] == 0;
    }
  }

  // Replaces `best` if a shorter cycle passes through `start`.
  void Improve(uint32_t start, std::vector<uint32_t>& best) {
    if (vertices_[start].removed) return;
    // Searching from both ends visits about the square root of the vertices.
    const std::array<const Graph*, 2> graphs{&forward_, &backward_};
    for (const int side : {0, 1}) {
      fronts_[side].assign(1, start);
      vertices_[start].reached[side] = {start, start};
    }
    for (size_t length = 1; best.empty() || length < best.size(); ++length) {
      const int side = fronts_[0].size() <= fronts_[1].size() ? 0 : 1;
      if (fronts_[side].empty() || Advance(*graphs[side], side, start, best)) break;
    }
    Remove(start);
  }

 private:
  struct Vertex {
    struct Reached {
      uint32_t by_search = UINT32_MAX;
      uint32_t from = 0;
    };
    std::array<Reached, 2> reached;  // Forward, backward.
    std::array<uint32_t, 2> degree;
    bool removed;
  };

  static Graph Reversed(uint32_t vertex_count, std::vector<Edge>& edges) {
    for (Edge& edge : edges) std::swap(edge.first, edge.second);
    return {boost::edges_are_unsorted_multi_pass, edges.begin(), edges.end(), vertex_count};
  }

  // Moves one front a step; true, with the cycle, if it meets the other side.
  bool Advance(const Graph& graph, int side, uint32_t start, std::vector<uint32_t>& cycle) {
    next_front_.clear();
    for (const uint32_t from : fronts_[side]) {
      for (const uint32_t to : Successors(graph, from)) {
        Vertex& vertex = vertices_[to];
        if (vertex.reached[1 - side].by_search == start) {
          cycle = side == 0 ? Join(start, from, to) : Join(start, to, from);
          return true;
        }
        if (vertex.removed || vertex.reached[side].by_search == start) continue;
        vertex.reached[side] = {start, from};
        next_front_.push_back(to);
      }
    }
    fronts_[side].swap(next_front_);
    return false;
  }

  std::vector<uint32_t> Join(uint32_t start, uint32_t tail, uint32_t head) const {
    std::vector<uint32_t> cycle;
    for (; tail != start; tail = vertices_[tail].reached[0].from) cycle.push_back(tail);
    cycle.push_back(start);
    std::ranges::reverse(cycle);
    for (; head != start; head = vertices_[head].reached[1].from) cycle.push_back(head);
    return cycle;
  }

  void Remove(uint32_t first) {
    vertices_[first].removed = true;
    for (std::vector<uint32_t> pending{first}; !pending.empty();) {
      const uint32_t gone = pending.back();
      pending.pop_back();
      for (const int side : {0, 1}) {
        for (const uint32_t other : Successors(side == 0 ? backward_ : forward_, gone)) {
          Vertex& vertex = vertices_[other];
          if (vertex.removed || --vertex.degree[side] != 0) continue;
          vertex.removed = true;
          pending.push_back(other);
        }
      }
    }
  }

  Graph forward_;
  Graph backward_;
  std::vector<Vertex> vertices_;
  std::array<std::vector<uint32_t>, 2> fronts_;
  std::vector<uint32_t> next_front_;
};

}  // namespace

std::vector<CyclicComponent> CyclicComponents(uint32_t vertex_count,
                                              const std::vector<Edge>& edges) {
  if (edges.empty()) return {};
  const Graph graph(boost::edges_are_unsorted_multi_pass, edges.begin(), edges.end(), vertex_count);
  std::vector<uint32_t> component(vertex_count);
  const size_t component_count = boost::strong_components(
      graph, boost::make_iterator_property_map(component.begin(), get(boost::vertex_index, graph)));
  std::vector<Edge> inner;
  std::ranges::copy_if(edges, std::back_inserter(inner), [&](const Edge& edge) {
    return component[edge.first] == component[edge.second];
  });
  if (inner.empty()) return {};

  CycleSearch search(vertex_count, std::move(inner));
  std::vector<CyclicComponent> all(component_count);
  for (uint32_t v = 0; v < vertex_count; ++v) search.Improve(v, all[component[v]].cycle);
  for (uint32_t v = 0; v < vertex_count; ++v) {
    if (!all[component[v]].cycle.empty()) all[component[v]].vertices.push_back(v);
  }
  std::erase_if(all, [](const CyclicComponent& each) { return each.cycle.empty(); });
  std::ranges::sort(all, {}, &CyclicComponent::cycle);
  return all;
}

}  // namespace ibverify
