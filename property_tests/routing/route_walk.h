// Follows one packet through the forwarding tables, hop by hop.
#pragma once

#include <vector>

#include "src/fabric/topology.h"
#include "src/fabric/unicast_tables.h"

namespace ibverify {

enum class Fate : uint8_t {
  kDelivered,
  kNoEntry,       // The switch has no port for the LID.
  kUncabled,      // The entry names a port that has no cable, or does not exist.
  kInactive,      // The link is not Active.
  kMisdelivered,  // The packet reaches a port that does not have the LID.
  kLoop,          // The packet comes back to a switch.
};

struct Walk {
  Fate fate = Fate::kDelivered;
  std::vector<PortId> exits;  // The ports that it left by, an end port's own first.
  NodeId last = kNone;        // Where it ended.
};

// `source` is an end port, or port 0 of a switch.
Walk WalkRoute(const Topology& topology, const UnicastTables& tables, PortId source, Lid lid);

}  // namespace ibverify
