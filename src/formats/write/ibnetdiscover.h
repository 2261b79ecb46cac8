// Writes a topology as ibnetdiscover does, which is also what ibsim loads.
#pragma once

#include <string>

#include "src/fabric/topology.h"

namespace ibverify {

// End nodes come first, as ibsim runs a client on the first node by default.
// Nodes go by their GUIDs, so ibsim's console takes "S-0002c90000200000".
// Ports without a LID have `lid 0`; end nodes without a cable are left out.
std::string IbnetdiscoverText(const Topology& topology);

// "S-0002c90000200000", "H-0002c90000100000"
std::string IbnetdiscoverId(const Node& node);

}  // namespace ibverify
