// A picture of the fabric with its faults marked.
#pragma once

#include "verify/report/html/fabric_view.h"
#include "verify/report/markup.h"

namespace ibverify {

// Adds an SVG figure and its legend, which need no script. The cables of a large tree are bundled
// by pod, so that its size follows the nodes and not the cables.
void DrawFabric(Element parent, const FabricView& view);

}  // namespace ibverify
