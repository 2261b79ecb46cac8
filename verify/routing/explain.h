// Puts a ledger's accounts into words.
#pragma once

#include <string_view>
#include <vector>

#include "src/fabric/fabric.h"
#include "verify/evidence/result.h"
#include "verify/routing/ledger.h"

namespace ibverify {

// A witness for each cause, and all their routes as violations. Switches that
// lack entries for the very same LIDs are one cause. `unit` is "pair" or "route".
Result JudgeAccounts(const Fabric& fabric, const std::vector<Account>& accounts,
                     std::string_view unit, Status otherwise);

// The arguments of `ibverify trace` for one route.
std::vector<std::string> TraceArguments(const Topology& topology, PortId source, Lid lid);

}  // namespace ibverify
