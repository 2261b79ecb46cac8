// Carries the routes of an earlier state of a fabric over to the present one.
#pragma once

#include <functional>
#include <vector>

#include "src/fabric/fabric.h"
#include "src/routing/balanced/flows.h"

namespace ibverify::routing {

// An earlier state in the terms of the present topology, matched by GUID.
struct Previous {
  // `earlier` must have unicast tables.
  Previous(const Fabric& earlier, const Topology& topology);

  UnicastTables tables;
  std::vector<PortId> ca_order;
  std::vector<bool> new_link;  // By port of a switch: it did not lead to this switch before.
};

// `kept` has the earlier entries that are still on a shortest up/down path.
// Fills their gaps, and changes others only to put new cables to use or to
// come near the congestion of the routes that `afresh` makes.
SlotRoutes Adapt(const Flows& flows, const std::vector<bool>& new_link, SlotRoutes kept,
                 const std::function<SlotRoutes()>& afresh);

}  // namespace ibverify::routing
