#include "verify/check.h"

#include "verify/cli/conclude/conclude.h"
#include "verify/cli/load.h"
#include "verify/cli/progress.h"

namespace ibverify {
namespace {

int Run(const Arguments& arguments, Console& console) {
  const std::vector<std::string>& paths = arguments.All("EVIDENCE");
  const Evidence evidence = LoadEvidence(paths, arguments, console);
  Outcome outcome{.command = "check", .evidence = &evidence, .evidence_paths = paths};
  {
    const Progress progress(console, "checking");
    outcome.results = Check(evidence, arguments.All("--only"));
  }
  return Conclude(std::move(outcome), arguments, console);
}

}  // namespace

Command CheckCommand() {
  std::vector<Option> options{EvidenceOption()};
  for (const Area& area : Areas()) {
    options.insert(options.end(), area.options.begin(), area.options.end());
  }
  return {.name = "check",
          .summary = "Hold evidence against every requirement that applies",
          .options = options,
          .judges = true,
          .run = Run};
}

}  // namespace ibverify
