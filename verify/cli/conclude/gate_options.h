// The options that decide a verdict: selection, strictness and baselines.
#pragma once

#include <vector>

#include "verify/evidence/options.h"
#include "verify/gate/gate.h"

namespace ibverify {

std::vector<Option> GateOptionList();

// Reads the baselines that the options name. Throws InputError.
GateOptions ParseGateOptions(const Arguments& arguments);

}  // namespace ibverify
