// What `check --live` and `snapshot` share: their options, and how much they read.
#pragma once

#include <vector>

#include "src/live/sweep.h"
#include "verify/cli/command.h"
#include "verify/evidence/evidence.h"

namespace ibverify {

std::vector<Option> LiveOptions();

enum class Purpose : uint8_t {
  kCheck,     // Reads only what the selected requirements can use now.
  kSnapshot,  // Reads the counters in any case, for a later --since.
};
LiveState ReadLive(Purpose purpose, const Arguments& arguments, Console& console);

// The same evidence as reading back a snapshot of `state` gives.
Evidence LiveEvidence(LiveState state, const Arguments& arguments);

}  // namespace ibverify
