// Where a report's results came from.
#pragma once

#include <string>

#include "verify/report/markup.h"
#include "verify/report/report.h"

namespace ibverify {

// Says whether a rig is simulated or real: "simulated (ibsim)".
std::string_view RigNature(std::string_view rig);

// Versions, labels and input hashes, for the report and each run merged into it.
void AddProvenance(Element section, const Report& report);

}  // namespace ibverify
