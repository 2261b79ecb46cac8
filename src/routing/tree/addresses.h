// Where each LID of a fabric leaves the switches.
#pragma once

#include <vector>

#include "src/routing/tree/switch_graph.h"

namespace ibverify::routing {

struct Address {
  enum class Kind : uint8_t { kUnused, kSwitch, kAggregationNode, kHost };

  Kind kind = Kind::kUnused;
  PortNum port = kNoRoute;  // By which `at` delivers it.
  NodeId at = kNone;
};

// Indexed by LID.
std::vector<Address> Addresses(const SwitchGraph& graph);

}  // namespace ibverify::routing
