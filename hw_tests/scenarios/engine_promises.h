// What each of OpenSM's routing engines promises beyond delivery.
#pragma once

#include <string>
#include <vector>

#include "hw_tests/scenarios/regular_tree.h"
#include "hw_tests/scenarios/sm_config.h"
#include "src/fabric/fabric.h"
#include "verify/evidence/result.h"

namespace ibverify::scenarios {

// How one state of a fabric came to be routed.
struct Routing {
  Routing(const Fabric& fabric, const SmConfig& config, std::string engine, bool from_scratch);

  bool fell_back() const { return engine != config.Engines().front(); }

  const Fabric& fabric;
  const SmConfig& config;
  const std::string engine;   // The one that made the tables.
  const bool from_scratch;    // It had no reason to keep earlier entries.
  std::vector<NodeId> roots;  // The switches of root_guid_file that are present.
  // Nothing where the settings give the engine another view of the fabric than its cabling does.
  std::optional<RegularTree> tree;
};

// Whether the engine chooses each path's SL, and the SL-to-VL tables.
bool AssignsSls(const std::string& engine);
// Whether it is one of OpenSM's own. After a link comes up, those start afresh.
bool IsBuiltIn(const std::string& engine);
// Whether the engine that the user asked for first claims that its routes cannot deadlock here.
bool PromisesNoCreditLoop(const Routing& routing);

// The most flows on one link in any shift, with the hosts in the engine's CA order, or else in the
// order of their switch ports. O(leaves x hosts).
unsigned ShiftCongestion(const Fabric& fabric);

// route.as-promised: the engine routes the fabrics that it is for, by shortest paths where it says
// so, and spreads the routes of a regular tree as evenly as it says. `results` are those of
// Check().
Result CheckPromises(const Routing& routing, const std::vector<Result>& results);

}  // namespace ibverify::scenarios
