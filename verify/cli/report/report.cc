#include <algorithm>

#include "verify/cli/conclude/conclude.h"
#include "verify/cli/load.h"
#include "verify/cli/options/area_options.h"
#include "verify/report/merge.h"

namespace ibverify {
namespace {

int Run(const Arguments& arguments, Console& console) {
  Report report = MergeResults(arguments.All("RESULTS"), {.hash = WantsHashes(arguments)});
  if (arguments.Has("--history")) report.history = ReadHistory(arguments.All("--history"));
  Outcome outcome{.command = "report"};
  Evidence drawn;
  if (arguments.Has("--draw")) {
    drawn = LoadEvidence(arguments.All("--draw"), arguments, console);
    RequireTopology(drawn);
    std::ranges::copy(drawn.sources, std::back_inserter(report.provenance.sources));
    outcome.evidence = &drawn;
  }
  return Conclude(std::move(report), outcome, arguments, console);
}

}  // namespace

Command ReportCommand() {
  return {
      .name = "report",
      .summary = "Merge results files and `bazel test` logs into one conformance report",
      .options = {{.name = "RESULTS",
                   .help = "Files from --json, JUnit XML logs, or folders and archives of them",
                   .required = true,
                   .repeats = true},
                  {.name = "--history",
                   .value = "PATH",
                   .help = "Earlier results files, or a folder of them, for the trends of --html",
                   .repeats = true},
                  {.name = "--draw",
                   .value = "EVIDENCE",
                   .help = "A topology on which --html marks the findings",
                   .repeats = true},
                  NodeNameMapOption()},
      .judges = true,
      .run = Run};
}

}  // namespace ibverify
