// The route.* requirements. Each is in the file of its name.
#pragma once

#include "verify/evidence/evidence.h"
#include "verify/evidence/result.h"

namespace ibverify {

Result CheckReachable(const Subject& subject);
Result CheckSwitchReachable(const Subject& subject);
Result CheckLoopFree(const Subject& subject);
Result CheckCreditLoopFree(const Subject& subject);
Result CheckMinimal(const Subject& subject);
Result CheckBalanced(const Subject& subject);

}  // namespace ibverify
