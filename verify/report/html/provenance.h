// Where a report's results came from.
#pragma once

#include <span>
#include <string>

#include "verify/report/markup.h"
#include "verify/report/report.h"

namespace ibverify {

// Says whether a rig is simulated or real: "simulated (ibsim)".
std::string_view RigNature(std::string_view rig);

// The `fabric` label, or else the name of the first file or folder of the evidence; or empty.
std::string FabricName(const Report& report, std::span<const std::string> evidence_paths);

// The `time` label, or else when the newest file of the evidence was written; or empty.
std::string DateOf(const Report& report);

// Versions, labels and input hashes, for the report and each run merged into it.
void AddProvenance(Element section, const Report& report);

}  // namespace ibverify
