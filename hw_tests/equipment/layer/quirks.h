// What only some fabrics do, or only at times. Each is chosen by name.
#pragma once

#include "hw_tests/equipment/layer/exchange.h"

namespace ibverify::equipment {

// `smps_in_flight` counts this process's earlier SMPs that have no answer yet.
void PrepareWithQuirks(Mad request, size_t smps_in_flight, Exchange& exchange);
// Rewrites an answer of `length` bytes whose status is good, or marks it as lost.
void AnswerWithQuirks(Mad answer, size_t length, Exchange& exchange);

}  // namespace ibverify::equipment
