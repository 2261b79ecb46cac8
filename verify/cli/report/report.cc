#include <algorithm>
#include <filesystem>

#include "src/fabric/input_error.h"
#include "verify/cli/conclude/conclude.h"
#include "verify/cli/load.h"
#include "verify/cli/options/area_options.h"
#include "verify/gate/replaceable.h"
#include "verify/report/merge.h"

namespace ibverify {
namespace {

constexpr uint64_t kMostHours = 1'000'000;

// `report --json results/*.json` makes the first results file the output. An output may replace
// our own results, but these would be lost, and their failures with them.
void RefuseFirstOfGlob(const Arguments& arguments) {
  const std::filesystem::path first = arguments.All("RESULTS").front();
  for (const char* option : {"--json", "--junit", "--html", "--prometheus"}) {
    const std::filesystem::path output = arguments.Text(option).value_or("");
    if (output.extension() != first.extension() || output > first ||
        !std::filesystem::is_regular_file(output) || !HoldsResultsOfARun(output)) {
      continue;
    }
    throw InputError(output.string(),
                     fmt::format("holds results that would be overwritten; {} takes the name of "
                                 "the merged report",
                                 option));
  }
}

int Run(const Arguments& arguments, Console& console) {
  RefuseFirstOfGlob(arguments);
  MergeOptions options{.hash = WantsHashes(arguments)};
  if (const std::optional hours = arguments.Whole("--max-age", kMostHours)) {
    options.most_age = std::chrono::hours(*hours);
  }
  Report report = MergeResults(arguments.All("RESULTS"), options);
  if (arguments.Has("--history")) report.history = ReadHistory(arguments.All("--history"));
  for (const Report& earlier : report.history) console.outputs.Protect(earlier.provenance.name);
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
                  {.name = "--max-age",
                   .value = "HOURS",
                   .help =
                       "Refuse test logs this much older than their folder's newest (default 24)"},
                  {.name = "--draw",
                   .value = "EVIDENCE",
                   .help = "A topology on which --html marks the findings",
                   .repeats = true},
                  NodeNameMapOption()},
      .judges = true,
      .run = Run};
}

}  // namespace ibverify
