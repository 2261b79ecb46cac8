// The route requirements as they are worded, one pair and one branch at a time. Shares no code
// with the checkers that it is held against.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "src/fabric/fabric.h"

namespace ibverify {

struct NaiveFacts {
  using Lane = std::pair<PortId, unsigned>;  // A switch port and a VL.

  using WaitsFor = std::map<Lane, std::set<Lane>>;

  uint64_t pairs = 0;
  std::set<std::pair<PortId, Lid>> lost;
  std::set<std::pair<PortId, Lid>> looping;
  uint64_t detours = 0;
  std::set<std::pair<PortId, Lid>> lost_to_switches;
  size_t max_hops = 0;
  std::map<PortId, double> routes_by_link;  // A switch divides a route evenly among its ports.
  std::map<PortId, std::set<Lid>> destinations_by_link;
  WaitsFor waits_for;
  WaitsFor with_management;
};

NaiveFacts WalkEveryPair(const Fabric& fabric);

// The part of a flow on each link between switches; nothing if any branch does not arrive.
std::optional<std::map<PortId, double>> WalkFlow(const Fabric& fabric, PortId source, Lid lid);

// For each cyclic component, the length of its shortest cycle and its number of lanes; sorted.
std::vector<std::pair<size_t, size_t>> CycleSizes(const NaiveFacts::WaitsFor& waits_for);

}  // namespace ibverify
