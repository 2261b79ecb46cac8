// What one run of nccl-tests printed, and the measurements that it amounts to.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "src/formats/nccl/table.h"
#include "src/formats/perftest/run.h"

namespace ibverify::nccl {

struct Collective {
  std::string file;
  uint64_t line = 0;
  std::string program;  // "all_reduce_perf"; versions before 2025 do not print it.
  uint64_t ranks = 0;
  std::set<std::string, std::less<>> hosts;
  std::string gpu;            // Rank 0's.
  std::string first_process;  // Tells a copy of a run from a repeat.
  std::vector<Row> rows;
  bool times_the_collective = true;
  std::string failure;  // With file and line; empty if it finished.
};

// One run for each data type, operation and root. O(rows).
std::vector<PerftestRun> RunsOf(const Collective& collective);

}  // namespace ibverify::nccl
