// One state of a subnet: its cabling, and as much of its unicast routing as is known.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/fabric/service_levels.h"
#include "src/fabric/topology.h"
#include "src/fabric/unicast_tables.h"

namespace ibverify {

struct Fabric {
  Topology topology;
  std::optional<UnicastTables> unicast;  // Covers every switch, and every LID in use.
  std::optional<PathSls> path_sls;
  std::optional<Sl2VlTables> sl2vl;  // Covers every pair of cabled ports on every switch.
  // The order in which ranks should be placed on hosts; kNone is an idle slot.
  // Empty when none was given.
  std::vector<PortId> ca_order;
  // The evidence that adaptive routing is on. Empty means unknown, never off.
  std::string adaptive_routing;
};

}  // namespace ibverify
