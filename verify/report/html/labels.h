// The names in the drawing as it first appears. script/labels.js names what is zoomed in on.
#pragma once

#include <span>
#include <string>

#include "src/fabric/topology.h"
#include "verify/report/html/layout.h"
#include "verify/report/markup.h"

namespace ibverify {

// Names every switch of each row that has room for all its names, and as many of the `marked`
// ports' nodes as there is room for, first ones first. No name is put over another.
// O(names squared), for a few hundred at most.
void DrawLabels(Element group, const Topology& topology, const FabricLayout& layout,
                std::span<const PortId> marked);

}  // namespace ibverify
