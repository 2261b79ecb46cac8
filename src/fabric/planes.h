// Finds the planes of an XDR fabric. Only TopologyBuilder needs this.
#pragma once

#include <cstdint>
#include <vector>

#include "src/fabric/topology.h"

namespace ibverify {

// The plane of each port, or nothing if no adapter has planes. An adapter's
// planes are its ports that share one address and lead to different switches.
// A switch is on the plane of most adapter ports cabled to it, or else on that
// of the nearest switch in another chassis. Planes that the source stated stay.
// O(ports).
std::vector<uint8_t> FindPlanes(const Topology& topology);

}  // namespace ibverify
