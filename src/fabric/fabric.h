// One state of a subnet: its cabling, and as much of its unicast routing as is known.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/fabric/service_levels.h"
#include "src/fabric/topology.h"
#include "src/fabric/unicast_tables.h"

namespace ibverify {

// What one switch's settings say about how it forwards.
struct ForwardingMode {
  // The SLs on which it may leave the static port. Nothing if the evidence does not say.
  std::optional<SlMask> adaptive_sls;
  bool private_tables = false;  // It forwards by tables other than its linear one.
};

struct Fabric {
  Topology topology;
  std::optional<UnicastTables> unicast;  // Covers every switch, and every LID in use.
  std::optional<PathSls> path_sls;
  std::optional<Sl2VlTables> sl2vl;  // Covers every pair of cabled ports on every switch.
  // The order in which ranks should be placed on hosts; kNone is an idle slot.
  // Empty when none was given.
  std::vector<PortId> ca_order;
  // Where the evidence shows that adaptive routing is on. Empty means off or unknown.
  std::string adaptive_routing;
  std::vector<AdaptiveGroups> groups;  // By switch; empty where no groups were given.
  std::vector<ForwardingMode> modes;   // By switch; empty where no settings were given.
};

}  // namespace ibverify
