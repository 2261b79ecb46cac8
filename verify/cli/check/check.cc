#include "verify/check.h"

#include "src/fabric/input_error.h"
#include "verify/cli/conclude/conclude.h"
#include "verify/cli/load.h"
#include "verify/cli/options/area_options.h"
#include "verify/cli/progress.h"
#include "verify/cli/snapshot/live.h"
#include "verify/health/area.h"

namespace ibverify {
namespace {

Evidence Gather(const Arguments& arguments, Console& console) {
  const std::vector<std::string>& paths = arguments.All("EVIDENCE");
  if (arguments.Has("--live") != paths.empty()) {
    throw InputError("check takes either EVIDENCE or --live; see `ibverify check --help`");
  }
  if (paths.empty()) return LiveEvidence(ReadLive(Purpose::kCheck, arguments, console), arguments);
  for (const Option& option : LiveOptions()) {
    if (arguments.Has(option.name)) throw InputError(fmt::format("{} needs --live", option.name));
  }
  return LoadEvidence(paths, arguments, console);
}

int Run(const Arguments& arguments, Console& console) {
  const Evidence evidence = Gather(arguments, console);
  Outcome outcome{
      .command = "check", .evidence = &evidence, .evidence_paths = arguments.All("EVIDENCE")};
  for (const SweepRecord& sweep : evidence.Find<Health>()->sweeps) {
    outcome.notes.insert(outcome.notes.end(), sweep.notes.begin(), sweep.notes.end());
  }
  {
    const Progress progress(console, "checking");
    outcome.results = Check(evidence, arguments.All("--only"));
  }
  return Conclude(std::move(outcome), arguments, console);
}

}  // namespace

Command CheckCommand() {
  const Option live{.name = "--live",
                    .help = "Read the fabric that this host is on; changes nothing in it"};
  return {
      .name = "check",
      .summary = "Check dumps, captures or a running fabric against every requirement that applies",
      .options =
          Joined({{EvidenceOption(/*required=*/false), live}, LiveOptions(), CheckOptionList()}),
      .judges = true,
      .run = Run};
}

}  // namespace ibverify
