// The fabric and its findings as JSON, for the page's script. script/fabric.js reads it.
#pragma once

#include <string>

#include "verify/report/html/fabric_view.h"

namespace ibverify {

// It holds no "<", so it can stand in a <script> element whatever the nodes are called. The size
// grows with the ports; the findings' texts and the forwarding tables have limits.
std::string FabricData(const FabricView& view);

}  // namespace ibverify
