// The end of every command that judges: selection, baseline, outputs and exit code.
#pragma once

#include <string>
#include <vector>

#include "verify/cli/command.h"
#include "verify/evidence/evidence.h"
#include "verify/evidence/result.h"
#include "verify/report/report.h"

namespace ibverify {

struct Outcome {
  std::string command;  // "check"
  std::vector<Result> results;
  // What was judged, for counts, sources and the drawing. May be null.
  const Evidence* evidence = nullptr;
  // The EVIDENCE arguments that a suggested `ibverify trace` should be given.
  std::vector<std::string> evidence_paths;
  // Lines for the reader that bear on no requirement: "wrote 4 files to out/".
  std::vector<std::string> notes;
};

// --json, --junit, --html, --baseline, --write-baseline, --only, --node-name-map and the like.
std::vector<Option> JudgingOptions();

// Whether the outputs asked for record the hashes of the inputs, which take time to compute.
bool WantsHashes(const Arguments& arguments);

// Drops the results that --only leaves out, writes the outputs and returns the
// exit code. Throws InputError if nothing could be checked.
int Conclude(Outcome outcome, const Arguments& arguments, Console& console);

// The same for a report that is already put together. `outcome.results` is not used.
int Conclude(Report report, const Outcome& outcome, const Arguments& arguments, Console& console);

}  // namespace ibverify
