// The shortest distance between every two switches.
#pragma once

#include "src/fabric/distances/byte_matrix.h"
#include "src/fabric/topology.h"

namespace ibverify {

inline constexpr uint8_t kUnreachable = 255;

// In cables that carry data. Switches over 254 cables apart count as kUnreachable.
ByteMatrix SwitchDistances(const Topology& topology);

// For each switch, the lowest port of `from` on a shortest path to it: 0 for
// `from` itself, kNoRoute where there is no path.
std::vector<PortNum> ShortestPorts(const Topology& topology, const ByteMatrix& distances,
                                   NodeId from);

// The switch behind a port, or kNone if there is none or the link carries no data.
NodeId SwitchBehind(const Topology& topology, PortId port);

}  // namespace ibverify
