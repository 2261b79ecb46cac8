// The options that hold a report against a baseline, or write one.
#pragma once

#include <vector>

#include "src/formats/output/outputs.h"
#include "verify/evidence/options.h"
#include "verify/report/report.h"

namespace ibverify {

std::vector<Option> BaselineOptions();

// Judges against --baseline, or else against what --write-baseline has just
// accepted. Throws InputError, before it writes, if nothing could be checked.
void Gate(const Arguments& arguments, Report& report, Outputs& outputs);

}  // namespace ibverify
