// What `check --live` and `snapshot` share: their options.
#pragma once

#include <vector>

#include "verify/cli/command.h"
#include "verify/live/live.h"

namespace ibverify {

std::vector<Option> LiveOptions();

enum class Purpose : uint8_t {
  kCheck,     // Reads only what the selected requirements can use now.
  kSnapshot,  // Reads the counters in any case, for a later --since.
};
LiveState ReadLive(Purpose purpose, const Arguments& arguments, Console& console);

Evidence LiveEvidence(LiveState state, const Arguments& arguments);

}  // namespace ibverify
