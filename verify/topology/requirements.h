// The topology.* requirements. Each is in the file of its name, and takes O(ports log ports).
#pragma once

#include "verify/evidence/evidence.h"
#include "verify/evidence/result.h"

namespace ibverify {

Result CheckConsistent(const Subject& subject);
Result CheckLinkRate(const Subject& subject);
Result CheckAsPlanned(const Subject& subject);
Result CheckRails(const Subject& subject);
Result CheckSymmetric(const Subject& subject);

}  // namespace ibverify
