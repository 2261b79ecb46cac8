// Reads stored results files and test logs, recognised by content.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "verify/report/report.h"

namespace ibverify {

// The formats of results files and test logs.
const std::vector<Format>& ResultFormats();

// All the results in these files, folders and archives, in the order of the
// requirements. Throws InputError if there are none, or a file is damaged.
Report MergeResults(std::span<const std::string> paths, const ReadOptions& options);

// Each results file by itself, oldest first: by its `time` label, or else by name.
std::vector<Report> ReadHistory(std::span<const std::string> paths);

}  // namespace ibverify
