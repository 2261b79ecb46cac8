// Reads what OpenSM has discovered.
#pragma once

#include <vector>

#include "src/fabric/topology.h"
#include "src/routing/opensm/opensm_api.h"

namespace ibverify::opensm {

// The subnet as it will be once the sweep is over: every link is Active, but for
// those between switches that OpenSM has marked unhealthy. O(ports log ports).
Topology ReadTopology(const osm_subn_t& subnet);

// The switches that OpenSM's root_guid_file names; empty without such a file. Throws
// InputError if it cannot be read, or names no switch of the fabric.
std::vector<NodeId> ReadRootGuids(const osm_subn_t& subnet, const Topology& topology);

}  // namespace ibverify::opensm
