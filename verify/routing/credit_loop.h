// Puts a credit loop into words.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "src/fabric/fabric.h"
#include "verify/evidence/result.h"
#include "verify/routing/dependency_graph.h"

namespace ibverify {

// A route that arrives, and on its way holds `held` while it waits for `wanted`.
struct TurnCause {
  PortId source;
  Lid lid;
  unsigned sl;
};
std::optional<TurnCause> FindTurnCause(const Fabric& fabric, Channel held, Channel wanted);

// A step for each turn of `cycle`, with the unicast route behind it, or else
// with what `other_cause` says.
Witness DescribeCreditLoop(
    const Fabric& fabric, std::span<const Channel> cycle,
    const std::function<std::string(Channel held, Channel wanted)>& other_cause = nullptr);

// Turns a pass into a warning where adaptive routing may add dependencies, and
// says how to supply SLs where a cycle was found without them.
void QualifyCreditVerdict(const Fabric& fabric, Result& result);

}  // namespace ibverify
