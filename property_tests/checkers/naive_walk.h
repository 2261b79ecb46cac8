// The route requirements as they are worded, one pair and one branch at a time. Shares no code
// with the checkers that it is held against.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "src/fabric/fabric.h"

namespace ibverify {

struct NaiveFacts {
  using Lane = std::pair<PortId, unsigned>;  // A switch port and a VL.

  using WaitsFor = std::map<Lane, std::set<Lane>>;
  using Routes = std::set<std::pair<PortId, Lid>>;

  uint64_t pairs = 0;
  Routes lost;
  Routes looping;
  uint64_t detours = 0;
  Routes lost_to_switches;
  // By a kind of fault, as keys name it, and a port: the hosts' routes with a branch that goes
  // wrong there. A loop goes by each of its ports.
  std::map<std::pair<std::string, PortId>, Routes> by_fault;
  size_t max_hops = 0;
  uint64_t shortest_links = 0;              // Between switches, over the pairs that arrive.
  std::map<PortId, double> routes_by_link;  // A switch divides a route evenly among its ports.
  std::map<PortId, std::set<Lid>> destinations_by_link;
  WaitsFor waits_for;
  WaitsFor with_management;
  WaitsFor without_sls;  // Of the routes that path SLs leave out, all on VL 0.
};

NaiveFacts WalkEveryPair(const Fabric& fabric);
// Only the routes to a LID that some port has.
NaiveFacts WalkTo(const Fabric& fabric, Lid lid);

// The part of a flow on each link between switches; nothing if any branch does not arrive.
std::optional<std::map<PortId, double>> WalkFlow(const Fabric& fabric, PortId source, Lid lid);

// Whether the route arrives on this SL, and a branch of it holds one lane while it waits for the
// other.
bool TakesTurn(const Fabric& fabric, PortId source, Lid lid, unsigned sl, NaiveFacts::Lane held,
               NaiveFacts::Lane wanted);

// For each cyclic component, the length of its shortest cycle and its number of lanes; sorted.
std::vector<std::pair<size_t, size_t>> CycleSizes(const NaiveFacts::WaitsFor& waits_for);

}  // namespace ibverify
