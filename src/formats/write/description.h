// A node's description as it may stand in a line of a dump.
#pragma once

#include <string>

#include "src/fabric/topology.h"

namespace ibverify {

// At most the 64 bytes of a NodeDescription, with spaces for control characters.
std::string DumpedDescription(const Node& node);

}  // namespace ibverify
