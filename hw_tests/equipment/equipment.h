// Makes ibsim answer as real switches and adapters do.
#pragma once

#include <string>

#include "hw_tests/equipment/settings.h"
#include "src/process/process.h"

namespace ibverify {

// Puts a library ahead of those that `spec` preloads, which must include ibsim's.
// All processes on one fabric must be given the same `folder`, where the library is
// written on first use. Faults are chosen for each process with kQuirksVariable.
ProcessSpec OnRealEquipment(ProcessSpec spec, const std::string& folder);

}  // namespace ibverify
