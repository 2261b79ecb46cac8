// The cabling that a fabric should have, from a spreadsheet or from a topology.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/fabric/topology.h"

namespace ibverify {

struct PlannedEnd {
  std::string device;  // As the plan writes them.
  std::string port;
  PortId in_topology = kNone;  // Where the plan is a topology.
};

struct PlannedCable {
  PlannedEnd a, b;
  LinkRate rate;      // Either part may be unknown.
  double gbps = 0;    // Where the plan gives this in place of a rate.
  std::string where;  // "plan.csv:17"; empty where the plan is a topology.
};

struct CablingPlan {
  std::string name;                  // Of its files.
  std::vector<PlannedCable> cables;  // A spreadsheet may list one from both ends.
  std::optional<Topology> topology;
  bool has_guids = false;  // Else the nodes of `topology` are known by name alone.
};

// Reads any number of spreadsheets, or of files that describe one topology. Throws InputError.
// O(size of the files).
CablingPlan ReadPlan(std::span<const std::string> paths);

}  // namespace ibverify
