// From the pairs that are slow, or that fail, to the hosts and cables behind them.
#pragma once

#include <string>
#include <vector>

#include "hw_tests/pairs/survey.h"
#include "src/fabric/fabric.h"
#include "verify/evidence/result.h"

namespace ibverify::pairs {

struct Layout {
  std::vector<std::string> hosts;  // Their names.
  // Without its static routes, only hosts can be named.
  const Fabric* fabric = nullptr;
  std::vector<PortId> ports;  // Of each host in `fabric`, or kNone.
};

// A host or cable holds back every pair that uses it, so one good pair clears
// it. Of those left, the one that explains most pairs is named first, together
// with any that would explain the very same pairs. O(pairs x hops).
std::vector<Witness> BlameSlowPairs(const Survey& survey, const Layout& layout);
std::vector<Witness> BlameFailedPairs(const Survey& survey, const Layout& layout);

}  // namespace ibverify::pairs
