// ibverify-hil replay CASE: runs a saved case again, and prints what does not hold.
#include <fmt/core.h>

#include "hw_tests/campaign/case.h"
#include "hw_tests/rigs/keep.h"
#include "hw_tests/rigs/options.h"
#include "hw_tests/rigs/sim/sim_rig.h"
#include "hw_tests/scenarios/known_faults.h"
#include "hw_tests/scenarios/scenario_file.h"
#include "hw_tests/scenarios/suite.h"
#include "src/formats/input/whole_text.h"

namespace ibverify::scenarios {
namespace {

constexpr std::string_view kUsage =
    "CASE [--opensm PATH] [--opensm-option WORD]... [--against PATH] [--keep DIR]";

// A topology and an engine, from the campaign: it is routed on ibsim.
int ReplayOnIbsim(const Case& saved, const SmProgram& program) {
  SimRig rig(program);
  BringUp(saved, rig.subnet());
  OpenSm& sm = rig.subnet().sm();
  const ProcessResult check = rig.subnet().Ibverify("check", {"--live"});
  if (check.exit_code > 1) Fail(check, "ibverify check --live");
  fmt::print("{} on ibsim brought the subnet up, routed by {}\n\n{}", sm.Version(), sm.RoutedBy(),
             check.out);
  return check.exit_code;
}

// Exits 1 on a known fault too, as that may be what the case was saved for.
int ReplayOnEmulator(Scenario scenario, const SmProgram& program, const Arguments& arguments) {
  scenario.config.OverrideWith(SettingsOfOptions(program));
  const Waivers waivers(arguments);
  const std::optional<std::string> against = AgainstFrom(arguments);
  Comparison comparison;
  const Outcome outcome = RunAgainst(
      scenario,
      {.program = program.path, .waivers = waivers, .keep_evidence = KeepFolder().has_value()},
      against, comparison);
  for (const auto& [file, bytes] : outcome.evidence) KeepFailure(file, bytes);
  fmt::print("{} on the emulator\n", outcome.version);
  for (const std::string& line : against ? comparison.Lines() : std::vector<std::string>()) {
    fmt::print("{}\n", line);
  }
  if (outcome.failure) {
    fmt::print("\nFAIL  {}\n", Describe(scenario, *outcome.failure));
    return 1;
  }
  bool shows = false;
  for (const auto& [name, known] : outcome.waived) {
    if (name == kMftResend) continue;  // It shows after every join and every sweep.
    fmt::print("\nFAIL  the known fault {}: {}\n", name, Describe(scenario, known));
    shows = true;
  }
  if (!shows) fmt::print("PASS  all holds in {}\n", Count(outcome.states.size(), "state"));
  return shows ? 1 : 0;
}

int Replay(const std::vector<std::string>& words) {
  std::vector<Option> options = SimOptions();
  options.insert(options.end(), {AgainstOption(),
                                 BaselineOption(),
                                 {.name = "--keep", .value = "DIR"},
                                 {.name = "--rig", .value = "sim"},
                                 {.name = "--strict"}});
  Arguments& arguments = ProgramArguments();
  const std::vector<std::string> files = ParseOptions(words, options, arguments);
  if (files.size() != 1) throw std::runtime_error(fmt::format("usage: replay {}", kUsage));
  CatchInterrupts();
  const SmProgram program = SmProgramFrom(arguments);
  const std::string text = WholeText(files[0]);
  return IsCampaignCase(text) ? ReplayOnIbsim(ReadCase(files[0], text), program)
                              : ReplayOnEmulator(ParseScenario(files[0], text), program, arguments);
}

const bool kRegistered = RegisterAgent({.name = "replay", .run = Replay, .usage = kUsage});

}  // namespace
}  // namespace ibverify::scenarios
