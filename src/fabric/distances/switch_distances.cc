#include "src/fabric/distances/switch_distances.h"

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <array>

namespace ibverify {
namespace {

constexpr size_t kStripWidth = 128;
using Strip = std::array<uint8_t, kStripWidth>;
using Neighbours = std::vector<std::vector<NodeId>>;

// The distances to kStripWidth switches at once, by Bellman-Ford. Sweeping back
// and forth settles a tree in a few rounds.
std::vector<Strip> DistancesTo(const Neighbours& neighbours, size_t first) {
  const size_t count = neighbours.size();
  Strip unknown;
  unknown.fill(kUnreachable);
  std::vector<Strip> strips(count, unknown);
  for (size_t to = first; to < std::min(count, first + kStripWidth); ++to) {
    strips[to][to - first] = 0;
  }
  for (bool changed = true, forward = true; changed; forward = !forward) {
    changed = false;
    for (size_t step = 0; step < count; ++step) {
      const size_t at = forward ? step : count - 1 - step;
      Strip best = unknown;
      for (const NodeId far : neighbours[at]) {
        for (size_t i = 0; i < kStripWidth; ++i) best[i] = std::min(best[i], strips[far][i]);
      }
      for (size_t i = 0; i < kStripWidth; ++i) {
        best[i] = std::min<uint8_t>(strips[at][i], best[i] + (best[i] != kUnreachable));
      }
      changed |= best != strips[at];
      strips[at] = best;
    }
  }
  return strips;
}

}  // namespace

NodeId SwitchBehind(const Topology& topology, PortId port) {
  const bool usable = topology.port(port).peer < topology.switch_port_count();
  return usable && topology.CarriesData(port) ? topology.Neighbour(port) : kNone;
}

ByteMatrix SwitchDistances(const Topology& topology) {
  const size_t count = topology.switch_count();
  Neighbours neighbours(count);
  for (PortId port = 0; port < topology.switch_port_count(); ++port) {
    const NodeId far = SwitchBehind(topology, port);
    if (far != kNone) neighbours[topology.port(port).node].push_back(far);
  }
  ByteMatrix distances(count, count, kUnreachable);
  tbb::parallel_for(size_t{0}, count, kStripWidth, [&](size_t first) {
    const std::vector<Strip> strips = DistancesTo(neighbours, first);
    for (size_t at = 0; at < count; ++at) {
      std::copy_n(strips[at].begin(), std::min(kStripWidth, count - first), &distances[at][first]);
    }
  });
  return distances;
}

std::vector<PortNum> ShortestPorts(const Topology& topology, const ByteMatrix& distances,
                                   NodeId from) {
  const std::span<const uint8_t> here = distances[from];
  std::vector<PortNum> ports(here.size(), kNoRoute);
  PortNum* const out = ports.data();
  for (PortNum number = topology.node(from).port_count; number > 0; --number) {
    const NodeId far = SwitchBehind(topology, topology.PortOf(from, number));
    if (far == kNone) continue;
    const std::span<const uint8_t> there = distances[far];
    for (size_t to = 0; to < here.size(); ++to) out[to] = there[to] < here[to] ? number : out[to];
  }
  ports[from] = 0;
  return ports;
}

}  // namespace ibverify
