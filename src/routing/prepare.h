// Turns a topology as a dump records it into one that Route() can take.
#pragma once

#include <optional>

#include "src/fabric/topology.h"

namespace ibverify {

struct PrepareOptions {
  // Ports without a LID take the one that they had here, if it is free.
  const Topology* previous = nullptr;
  // The hosts' LMC, for a topology that has no LIDs or does not record it.
  std::optional<unsigned> lmc;
};

// Returns the topology as a subnet manager would leave it: every port has a LID,
// and if no link was Active yet, all are. NodeIds and PortIds stay. Throws
// InputError if the LIDs run out or do not fit `options.lmc`. O(ports log ports).
Topology PrepareForRouting(const Topology& topology, const PrepareOptions& options = {});

}  // namespace ibverify
