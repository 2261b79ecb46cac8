// Judges files held in memory, for the tests of this area.
#pragma once

#include "src/fabric/input_error.h"
#include "verify/evidence/testing.h"
#include "verify/routing/area.h"
#include "verify/topology/area.h"

namespace ibverify {

using Results = std::map<std::string, Result>;

inline Evidence RoutingEvidence(const Files& files, const TopologyOptions& topology = {},
                                const RoutingOptions& routing = {}) {
  return EvidenceOf(std::vector{TopologyArea(topology), RoutingArea(routing)}, files);
}
inline Results JudgeRouting(const Evidence& evidence) {
  return ResultsOf(std::vector{TopologyArea(), RoutingArea()}, evidence);
}
inline Results JudgeRouting(const Fabric& fabric) {
  Evidence evidence;
  evidence.fabric = fabric;
  return JudgeRouting(evidence);
}
inline Results JudgeRouting(const Files& files) { return JudgeRouting(RoutingEvidence(files)); }

// The message that the files are refused with; empty if they are not.
inline std::string Refusal(const Files& files) {
  try {
    JudgeRouting(files);
    return "";
  } catch (const InputError& error) {
    return error.what();
  }
}

}  // namespace ibverify
