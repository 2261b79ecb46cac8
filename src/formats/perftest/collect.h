// Joins all that the files say of each perftest run.
#pragma once

#include <vector>

#include "src/formats/input/read_documents.h"
#include "src/formats/perftest/run.h"

namespace ibverify {

// Takes the perftest documents and returns each run once, in the order of the
// files. A run may be there as the client's text, the server's text, the JSON
// of either, a stderr file and an exit status. It has the client's figures, and
// has failed if any of them says so. A run that left no output of its own is found among `sources`,
// and has failed.
std::vector<PerftestRun> CollectPerftestRuns(Documents& documents,
                                             std::span<const SourceFile> sources);

}  // namespace ibverify
