// Slow, plain answers for the routing properties to compare with.
#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "src/routing/router.h"
#include "src/routing/tree/tree.h"
#include "verify/evidence/result.h"
#include "verify/traffic/patterns.h"

namespace ibverify {

Fabric Routed(const Topology& topology, const RouteOptions& options = {});

// The requirements that fail, and with Status::kWarn also those that warn. Empty if none.
std::string Findings(const Fabric& fabric, Status from);

// In the CA order.
uint32_t WorstShift(const Fabric& fabric);

// The entries that differ although the earlier port is still on a shortest up/down
// path or, at a switch that has no such path, although the earlier route still arrives.
// Both fabrics must have the same NodeIds and LIDs.
size_t NeedlessChanges(const Fabric& before, const Fabric& after);

// Whether the routes from every switch to every LID, with every adaptive choice,
// close a cycle of links on one VL.
bool AnyRoutesFormACycle(const Fabric& fabric);
// The pairs of a switch and a LID that do not arrive.
size_t MissingRoutes(const Fabric& fabric);
// Between hosts: the most routes for each Gb/s on a link between switches, over the
// least that the uplinks of each leaf and pod allow.
double BusiestByRateOverBound(const Fabric& fabric);

// By switch.
std::vector<bool> HasUpDownPath(const routing::Tree& tree, NodeId to);
// `ports` has each switch's entry for one destination.
std::vector<PortId> LinksThatHostsUse(const Topology& topology, std::span<const PortNum> ports);

// Points one entry in twenty at any port.
void Corrupt(Fabric& fabric, unsigned seed);
std::vector<Flow> FlowsOfShift(std::span<const PortId> slots, size_t shift);
Round WalkFlows(const Fabric& fabric, std::span<const Flow> flows);

inline auto Figures(const Round& round) {
  return std::tuple(round.congestion, round.link, round.flows, round.lost);
}

}  // namespace ibverify
