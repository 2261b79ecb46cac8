// What every real switch and adapter does, and ibsim does not.
#pragma once

#include "hw_tests/equipment/layer/exchange.h"

namespace ibverify::equipment {

// May rewrite the request, and ask for helpers.
void PrepareForDevice(Mad request, Exchange& exchange);
// Rewrites an answer whose status is good.
void AnswerAsDevice(Mad answer, Exchange& exchange);

}  // namespace ibverify::equipment
