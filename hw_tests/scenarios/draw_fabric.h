// rapidcheck generators of fabrics. GUIDs and port numbers come in any order, switches have up to
// 64 ports, and links differ in rate.
#pragma once

#include <cstdint>
#include <vector>

#include "src/draw/draw.h"
#include "src/fabric/topology.h"

namespace ibverify::scenarios {

inline bool OneIn(unsigned count) { return Draw(1, count) == 1; }

template <class T>
T AnyOf(const std::vector<T>& items) {
  return items[Draw(0, items.size() - 1)];
}

struct DrawnFabric {
  Topology topology;
  std::vector<Guid> roots;                // The top switches, if it is built on a tree.
  std::vector<Guid> io_ports;             // Of the hosts that are on switches above the leaves.
  std::vector<std::vector<Guid>> chains;  // Switches in a row off the tree, the nearest first.
};

enum class Shape : uint8_t {
  kRegularTree,
  kFullThreeLevelTree,
  kTreeWithExtras,  // Dual-port hosts, I/O nodes, leaves of different sizes, perhaps a chain.
  kTreeWithChains,
  kMesh,  // A ring or a torus, perhaps with more cables.
  kOneSwitch,
  kBackToBack,
};

DrawnFabric DrawFabric(Shape shape);

}  // namespace ibverify::scenarios
