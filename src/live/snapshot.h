// Saves a sweep as a folder of files, from which the same evidence is read back.
#pragma once

#include <filesystem>

#include "src/formats/output/outputs.h"
#include "src/live/live_state.h"

namespace ibverify {

// Claims every file that a snapshot may have. An earlier snapshot may be replaced, but not
// files of the same names from elsewhere: then this throws InputError.
void ClaimSnapshot(const std::filesystem::path& folder, Outputs& outputs);
void WriteSnapshot(const LiveState& state, const std::filesystem::path& folder, Outputs& outputs);

}  // namespace ibverify
