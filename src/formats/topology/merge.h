// Makes one topology of all the files that describe a fabric.
#pragma once

#include <vector>

#include "src/formats/topology/topology_dump.h"

namespace ibverify {

// The fullest of `dumps`, with what only the others know (LMC, states, rates)
// filled in. A design yields to any dump of a real fabric. Throws InputError
// where two files disagree. `dumps` is not empty.
TopologyDump MergeTopologies(std::vector<TopologyDump> dumps);

}  // namespace ibverify
