// Routed fabrics for the tests of everything that follows routes.
#pragma once

#include <initializer_list>

#include "src/fabric/fabric.h"

namespace ibverify {

// Tables in which each switch sends a LID by its lowest port on a shortest path, over all cables of
// its plane, working or not. The topology has LIDs.
Fabric Routed(const Topology& topology);
// The same, and the hosts of switch n are in group n of every other switch, which holds all such
// ports.
Fabric RoutedAdaptively(const Topology& topology);

// Gives one LID a new group of these ports, at one switch.
void SetGroup(Fabric& fabric, NodeId at, Lid lid, std::initializer_list<PortNum> ports);
// Puts the paths from every host to every LID on these SLs.
void SetPathSls(Fabric& fabric, SlMask sls);

// Two copies of a topology whose adapters have one port each, as the planes of one fabric. The
// switches of the second come after those of the first, and have a ' after their names.
Topology Doubled(const Topology& topology);

}  // namespace ibverify
