// Generators of fat trees as sites have them. Every tree is connected, has LIDs
// and at least two hosts, and shrinks towards a small, whole one.
#pragma once

#include <rapidcheck.h>

#include <iosfwd>

#include "src/fabric/topology.h"

namespace ibverify {

// How rapidcheck prints a counterexample.
void showValue(const Topology& topology, std::ostream& out);

namespace gen {

// 2 to 4 levels with as many cables up as down, some of them parallel. GUIDs
// and port numbers are in no order.
rc::Gen<Topology> HealthyFatTree();

// Any of: oversubscription, absent hosts and emptied leaves, dual-port adapters,
// hosts above the leaves, aggregation nodes, an LMC, failed cables and switches.
rc::Gen<Topology> DegradedFatTree();

// The same fabric, discovered in another order.
rc::Gen<Topology> Shuffled(const Topology& topology);

}  // namespace gen
}  // namespace ibverify
