// What can fail without cutting a fabric in two.
#pragma once

#include <optional>
#include <vector>

#include "src/fabric/topology.h"

namespace ibverify {

// Whether a port has a cable between switches whose loss leaves the fabric in one piece.
bool IsSpare(const Topology& topology, PortId cable);
std::optional<PortId> AnySpareCable(const Topology& topology);
// All ports of a switch without hosts, whose loss leaves the fabric in one piece. May be empty.
std::vector<PortId> AnySpareSwitch(const Topology& topology);
// Whether every node that has a cable can reach every other.
bool InOnePiece(const Topology& topology);

}  // namespace ibverify
