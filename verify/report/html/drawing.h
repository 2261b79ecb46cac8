// A picture of the fabric with its faults marked.
#pragma once

#include "src/fabric/topology.h"
#include "verify/report/markup.h"
#include "verify/report/report.h"

namespace ibverify {

// Adds an SVG figure and its legend. The cables of a large tree are bundled by
// pod, so that its size follows the switches and not the cables.
void DrawFabric(Element parent, const Topology& topology, const Report& report);

}  // namespace ibverify
