// The multicast half of `route`: --groups FILE.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "src/formats/output/outputs.h"
#include "verify/evidence/evidence.h"
#include "verify/evidence/options.h"

namespace ibverify {

Option GroupsOption();

// Replays the file that --groups names on `evidence.fabric`, which must be
// routed, and attaches the groups and the tables that the MADs sent would leave.
// Returns notes for the reader. Without the option it does nothing. Throws InputError.
std::vector<std::string> ReplayGroups(const Arguments& arguments, Evidence& evidence);

// The files are opensm.mcfdbs, opensm-sa.dump and mft-mads.log. Without a replay, those of an
// earlier one are removed, as its trees need not be safe with the new routes.
void ClaimGroupFiles(const std::filesystem::path& folder, bool replays, bool renews,
                     Outputs& outputs);
void WriteGroupFiles(const Evidence& evidence, const std::filesystem::path& folder,
                     Outputs& outputs);

}  // namespace ibverify
