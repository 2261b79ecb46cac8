// The topology.* requirements. Each is in the file of its name.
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

}  // namespace ibverify
