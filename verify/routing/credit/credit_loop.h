// Puts credit loops into words.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "src/fabric/fabric.h"
#include "verify/evidence/result.h"
#include "verify/routing/credit/dependency_graph.h"

namespace ibverify {

// A witness for each loop, whose size is the channels on it. It has a step for each turn of the
// shortest cycle, with a unicast route of the `traffic` kinds (see TurnFinder) that takes the turn,
// or else with what `other_cause` says.
std::vector<Witness> DescribeCreditLoops(
    const Fabric& fabric, std::span<const CreditLoop> loops, uint8_t traffic,
    const std::function<std::string(Channel held, Channel wanted)>& other_cause = nullptr);

// "no credit loop", "2 credit loops"
std::string CountCreditLoops(size_t loops);

// Turns a pass into a warning where adaptive routing has groups that the evidence lacks, and says
// how to supply SLs where a cycle was found without them.
void QualifyCreditVerdict(const Fabric& fabric, Result& result);

}  // namespace ibverify
