// Gives addresses to the ports that lack them.
#pragma once

#include "src/fabric/topology.h"

namespace ibverify {

// Keeps the LIDs that `topology` has. The other switches and cabled end ports
// take the lowest free ones in the order of their GUIDs: one for a switch, an
// aligned range of 2^lmc for an end port. NodeIds and PortIds stay. Throws
// InputError when the LIDs run out.
Topology AssignLids(const Topology& topology, unsigned lmc = 0);

// Gives ports without a LID the ones that they had in `earlier`, where those are
// free, and ports whose LMC is unknown the one that they had.
Topology InheritLids(const Topology& topology, const Topology& earlier);

}  // namespace ibverify
