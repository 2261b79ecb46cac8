// Works out the LMC from forwarding tables, for dumps that do not record it.
#pragma once

#include <span>

#include "src/fabric/topology.h"

namespace ibverify {

// An SM gives one LMC to all hosts. It is the largest for which every host's
// range is aligned and holds no other port, and some host's own switch sends it
// a LID from the upper half of its range. A switch has the LMC that the LIDs
// which it takes for itself show. `rows` holds each switch's table, by LID.
Topology WithInferredLmc(const Topology& topology, std::span<const std::vector<PortNum>> rows);

}  // namespace ibverify
