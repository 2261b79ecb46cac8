// The route.* requirements. Each needs forwarding tables and a pair of hosts.
#pragma once

#include "verify/evidence/evidence.h"
#include "verify/evidence/result.h"

namespace ibverify {

Result CheckReachable(const Subject& subject);
Result CheckSwitchReachable(const Subject& subject);
Result CheckLoopFree(const Subject& subject);
Result CheckCreditLoopFree(const Subject& subject);
Result CheckManagementCreditLoopFree(const Subject& subject);
Result CheckAdaptiveGroups(const Subject& subject);
Result CheckMinimal(const Subject& subject);
Result CheckBalanced(const Subject& subject);

}  // namespace ibverify
