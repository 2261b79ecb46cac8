// Applies what other files say of runs, and finds the runs that left no output.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "src/formats/input/read_documents.h"
#include "src/formats/perftest/run.h"

namespace ibverify::perftest {

// The same for the outputs of both ends: "a.server.txt" and "a_client.txt" give "a".
std::string PairStem(const std::string& file);

// Gives each run the failure or the exit status of its notes. Adds a failed run for each that left
// only a note, or only a file that is empty or not understood and is named like another run's.
// O(notes + sources + runs).
void ApplyNotes(std::vector<PerftestNote> notes, std::span<const SourceFile> sources,
                std::vector<PerftestRun>& runs);

}  // namespace ibverify::perftest
