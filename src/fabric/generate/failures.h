// Damage to a topology. A seed picks the same victims on every platform.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "src/fabric/topology_builder.h"

namespace ibverify {

// All that a topology knows of a port, to build another from.
PortFacts FactsOf(const Topology& topology, PortId id);

// One end of every switch-to-switch cable.
std::vector<PortId> SwitchCables(const Topology& topology);

// A copy that lacks these nodes, and any other left without a cable, as a sweep
// would see it. GUIDs, LIDs and port numbers stay; NodeIds and PortIds do not.
Topology WithoutNodes(const Topology& topology, std::span<const NodeId> nodes);

// Unplugs `count` switch-to-switch cables. NodeIds and PortIds stay. The fabric
// may fall apart. Throws InputError if it has fewer.
Topology FailCables(const Topology& topology, size_t count, uint64_t seed);

// Removes `count` of the switches without hosts, or of all switches where each
// has hosts. Throws InputError if it has fewer.
Topology FailSwitches(const Topology& topology, size_t count, uint64_t seed);

}  // namespace ibverify
