// rapidcheck generators of fabrics, for testing a routing engine:
//
//   RC_GTEST_PROP(MyEngine, RoutesDamagedTrees, ()) {
//     const Topology topology = *ibverify::gen::DegradedFatTree();
//     ...route it, and check the tables...
//   }
//
// Every fabric is connected, has at least two hosts, and has a LID on each switch
// and cabled end port. It has at most about a hundred switches, so that a case
// takes milliseconds. A failing fabric shrinks towards a small, undamaged one,
// which is printed as each switch's neighbours in port order.
#pragma once

#include <rapidcheck.h>

#include <iosfwd>

#include "src/fabric/topology.h"

namespace ibverify {

// Prints a counter-example. rapidcheck finds this function by its name.
void showValue(const Topology& topology, std::ostream& out);

namespace gen {

// Fat trees of 2 to 4 levels with as many cables up as down, some of them
// parallel. In three of four, GUIDs and port numbers are in no order. Each can be
// routed so that no shift permutation puts two flows on one link.
rc::Gen<Topology> HealthyFatTree();

// Fat trees as sites have them, with any of: oversubscription, absent hosts and
// empty leaves, dual-port adapters, hosts above the leaves, aggregation nodes, an
// LMC, and failed cables and switches. Some pairs may have no up/down path.
rc::Gen<Topology> DegradedFatTree();

// Rings, tori and dragonflies, with hosts on every switch. Shortest paths on one
// VL give most of them a credit loop.
rc::Gen<Topology> CyclicFabric();

// The same fabric as `topology`, built from its cables in another order.
rc::Gen<Topology> Shuffled(const Topology& topology);

}  // namespace gen
}  // namespace ibverify
