// Which of a switch's SL2VL tables the routes meet.
#pragma once

#include "src/fabric/fabric.h"
#include "src/live/switch_tables.h"

namespace ibverify {

// The input and output ports of each hop of the static routes from end ports to every LID, and
// from switches to the port `local`, which answers to counter queries take. The fabric has tables.
// O(switches x LIDs).
PortPairs UsedPortPairs(const Fabric& fabric, PortId local);

}  // namespace ibverify
