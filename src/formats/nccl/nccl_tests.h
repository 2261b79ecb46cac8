// The output of nccl-tests and rccl-tests: all_reduce_perf and the like.
#pragma once

#include "src/formats/input/format.h"

namespace ibverify {

// Any version's columns, any number of runs in a file, with or without NCCL's log between and
// inside the rows. Adds a PerftestRun for each data type, operation and root of a run, whose
// bandwidth is the bus bandwidth.
Format NcclTestsFormat();

}  // namespace ibverify
