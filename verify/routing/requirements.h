// The topology.* and route.* requirements. Each is in the file of its name.
#pragma once

#include "verify/evidence/evidence.h"
#include "verify/evidence/result.h"

namespace ibverify {

// The cabling that --plan gives, attached to the evidence.
struct CablingPlan {
  Topology topology;
  bool has_guids = true;  // Else its nodes are known by name alone.
};

Result CheckConsistent(const Subject& subject);
Result CheckLinkRate(const Subject& subject);
Result CheckAsPlanned(const Subject& subject);

// These need tables and a pair of hosts; the area skips them without.
Result CheckReachable(const Subject& subject);
Result CheckSwitchReachable(const Subject& subject);
Result CheckLoopFree(const Subject& subject);
Result CheckCreditLoopFree(const Subject& subject);
Result CheckMinimal(const Subject& subject);
Result CheckBalanced(const Subject& subject);

}  // namespace ibverify
