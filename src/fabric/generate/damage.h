// Several kinds of damage to one topology, as `ibverify gen` applies them.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "src/fabric/topology.h"

namespace ibverify {

struct Damage {
  struct Cable {
    std::string node;  // The description of the node at either end.
    unsigned port = 0;
  };
  struct Percent {
    double value = 0;  // From 0 to 100.
  };
  // A number of the cables between switches, or a share of them.
  using Cables = std::variant<size_t, Percent>;

  std::vector<Cable> cut;
  std::vector<std::string> removed;  // Descriptions of nodes.
  size_t failed_switches = 0;
  Cables failed_cables;
  Cables half_rate_cables;     // They run on half of their lanes.
  Cables quarter_rate_cables;  // They run on a quarter of their lanes.
  uint64_t seed = 1;           // Picks the same switches and cables on every platform.
};

// Applies the damage in the order of its members, and drops the nodes that are
// left without a cable. GUIDs, LIDs and port numbers stay. Throws InputError if a
// name fits nothing or too many are to fail. O(ports log ports).
Topology Damaged(Topology topology, const Damage& damage);

}  // namespace ibverify
