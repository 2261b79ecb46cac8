// Judges health evidence that a test puts together by hand.
#pragma once

#include <string>
#include <vector>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/shapes.h"
#include "verify/evidence/testing.h"
#include "verify/health/area.h"

namespace ibverify {

// Two leaves of two hosts under one spine.
inline Topology SmallTree() { return AssignLids(Pgft({{2, 2}, {1, 1}})); }

inline Result JudgeHealth(const std::string& id, Health health,
                          std::optional<Topology> topology = {}) {
  Evidence evidence;
  evidence.Attach(std::move(health));
  if (topology) evidence.fabric = {.topology = std::move(*topology)};
  return ResultsOf(HealthArea(), evidence).at(id);
}

inline std::vector<std::string> OfEachWitness(const Result& result, std::string Witness::*field) {
  std::vector<std::string> values;
  values.reserve(result.witnesses.size());
  for (const Witness& witness : result.witnesses) values.push_back(witness.*field);
  return values;
}

}  // namespace ibverify
