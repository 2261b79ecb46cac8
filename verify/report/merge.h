// Puts stored results files and test logs together as one report.
#pragma once

#include <chrono>
#include <span>
#include <string>
#include <vector>

#include "verify/report/report.h"

namespace ibverify {

struct MergeOptions {
  bool hash = false;  // Record the SHA-256 of each file.
  // How much older than the newest test log of a folder its other logs may be.
  std::chrono::hours most_age{24};
};

// All the results in these files, folders and archives, in the order of the requirements. Throws
// InputError if there are none, or a file is damaged, unreadable or left from an earlier run.
Report MergeResults(std::span<const std::string> paths, const MergeOptions& options = {});

// Each results file by itself, oldest first: by its `time` label, or else by name.
std::vector<Report> ReadHistory(std::span<const std::string> paths);

}  // namespace ibverify
