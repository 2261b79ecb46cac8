// The multicast half of `route`: --groups FILE.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "verify/evidence/evidence.h"
#include "verify/evidence/options.h"

namespace ibverify {

Option GroupsOption();

// Replays the file that --groups names on `evidence.fabric`, which must be
// routed, and attaches the groups and the tables that the MADs sent would leave.
// Returns notes for the reader. Without the option it does nothing. Throws InputError.
std::vector<std::string> ReplayGroups(const Arguments& arguments, Evidence& evidence);

// Writes opensm.mcfdbs, opensm-sa.dump and mft-mads.log, if there was a replay.
// If not, removes those of an earlier one.
void WriteGroupFiles(const Evidence& evidence, const std::filesystem::path& folder);

}  // namespace ibverify
