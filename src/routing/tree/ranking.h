// Finds the levels of a fat tree from its cabling alone.
#pragma once

#include <span>
#include <vector>

#include "src/routing/tree/switch_graph.h"

namespace ibverify::routing {

inline constexpr int kMaxLevels = 8;
// With the switches that hang below the leaves. A tree with few hosts hangs upside down from them.
inline constexpr int kMaxHeight = 4 * kMaxLevels;

// The level of each switch, from 0 at the bottom. With `roots`, those are the
// top and the rest hang from them. Throws InputError, saying why, on a fabric
// that is no tree.
std::vector<int> RankSwitches(const SwitchGraph& graph, std::span<const NodeId> roots = {});

}  // namespace ibverify::routing
