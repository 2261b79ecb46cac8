// Reads stored results files and test logs from files, folders and archives.
#pragma once

#include <chrono>
#include <span>
#include <string>
#include <vector>

#include "verify/report/junit.h"
#include "verify/report/report.h"

namespace ibverify {

struct StoredResults {
  std::vector<SourceFile> sources;
  std::vector<Report> reports;  // Each is named by its file.
  std::vector<TestLog> logs;
};

// The formats of results files and test logs.
const std::vector<Format>& ResultFormats();

// Throws InputError on a file that is damaged, or that may hold results and cannot be read.
StoredResults ReadStoredResults(std::span<const std::string> paths,
                                const ReadOptions& options = {});

// `bazel-testlogs` keeps the logs of tests that no longer run. Throws InputError if a log in
// the folder or archive `path` is older than the newest one there by more than `most_age`.
void RefuseOldLogs(const StoredResults& stored, const std::string& path,
                   std::chrono::hours most_age);

}  // namespace ibverify
