#include "hw_tests/scenarios/search.h"

#include <fmt/core.h>

#include <algorithm>

#include "hw_tests/rigs/keep.h"
#include "hw_tests/scenarios/scenario_file.h"
#include "hw_tests/scenarios/shrink.h"

namespace ibverify::scenarios {
namespace {

constexpr unsigned kRepeats = 3;
constexpr Duration kLongQuiet(300);

// Fewer where each is slow: on a large fabric, or where the fault is that the SM hangs.
unsigned ShrinkTries(const Scenario& scenario, const Failure& failure) {
  const bool hangs =
      failure.entry.id == "sm.responsive" && failure.Kind().find("crashed") == std::string::npos;
  return hangs ? 12 : std::clamp<size_t>(30'000 / scenario.fabric.nodes().size(), 20, 300);
}

class Searcher {
 public:
  Searcher(const Theme& theme, SearchOptions options)
      : theme_(theme), options_(std::move(options)) {}

  SearchResult Search() && {
    while (result_.steps < options_.steps && result_.failure.empty()) {
      Scenario scenario = DrawScenario(theme_, options_.site, options_.seed, result_.scenarios++);
      scenario.steps.resize(std::min<size_t>(scenario.steps.size(), options_.steps));
      Outcome outcome = RunAgainst(scenario, options_.run, options_.against, result_.comparison);
      result_.version = outcome.version;
      result_.steps += std::max<size_t>(outcome.states.size(), 1);
      if (outcome.failure) {
        outcome.requirements.erase(outcome.failure->entry.id);
        Investigate(std::move(scenario), *outcome.failure);
      }
      for (const auto& [id, judged] : outcome.requirements) {
        Merge(judged.first, judged.second, result_.requirements[id]);
      }
      for (const auto& [name, first] : outcome.waived) ++result_.known_faults[name];
    }
    return std::move(result_);
  }

 private:
  Outcome Rerun(const Scenario& scenario, Duration quiet, bool keep_evidence = false) const {
    RunOptions options = options_.run;
    options.quiet = quiet;
    options.keep_evidence = keep_evidence;
    Comparison unused;
    return RunAgainst(scenario, options, options_.against, unused);
  }

  void Investigate(Scenario scenario, const Failure& first) {
    const auto fails_alike = [&](const Outcome& outcome) {
      return outcome.failure && outcome.failure->Kind() == first.Kind();
    };
    const auto still_fails = [&](const Scenario& each) {
      return fails_alike(Rerun(each, options_.run.quiet));
    };
    scenario.steps.resize(first.steps_done);
    unsigned tries = 0;
    while (tries < kRepeats && !still_fails(scenario)) ++tries;
    if (tries == kRepeats) return ReportUnrepeated(scenario, first);

    const Scenario shrunk = Shrink(scenario, still_fails, ShrinkTries(scenario, first));
    // An SM that puts work off on a timer looks idle before it is done.
    if (options_.run.quiet < kLongQuiet && first.entry.id != "sm.responsive" &&
        first.entry.id != "sm.no-worse" && !Rerun(shrunk, kLongQuiet).failure &&
        still_fails(shrunk) && !Rerun(shrunk, kLongQuiet).failure) {
      fmt::print("note: this SM works on after a pause, so each step now waits {} ms for it\n",
                 kLongQuiet.count());
      options_.run.quiet = kLongQuiet;
      --result_.scenarios;
      return;
    }
    Outcome outcome = Rerun(shrunk, options_.run.quiet, true);
    const Failure& failure = fails_alike(outcome) ? *outcome.failure : first;
    Merge(failure.entry, 1, result_.requirements[failure.entry.id]);
    result_.failure =
        fmt::format("Shrunk from {} and {}.\n{}", Count(first.steps_done, "step"),
                    Count(scenario.fabric.nodes().size(), "node"), Save(shrunk, failure, outcome));
  }

  // A crash counts even so. Any other finding may come from a look taken too early.
  void ReportUnrepeated(const Scenario& scenario, Failure failure) {
    const bool crashed = failure.Kind().find("crashed") != std::string::npos;
    const std::string text = fmt::format("This showed once, and not in {} more runs.\n{}", kRepeats,
                                         Save(scenario, failure, {}));
    if (!crashed) failure.entry.status = Status::kWarn;
    const Entry entry = crashed ? failure.entry : options_.run.waivers.Judge(failure.entry);
    Merge(entry, 1, result_.requirements[entry.id]);
    if (entry.status == Status::kFail) {
      result_.failure = text;
    } else {
      fmt::print("warning: {}", text);
    }
  }

  // Returns what to tell the user.
  std::string Save(const Scenario& scenario, const Failure& failure, const Outcome& outcome) const {
    const std::string name = fmt::format("{}-{}-{}", theme_.name, options_.seed, result_.scenarios);
    const std::string description = Describe(scenario, failure);
    const std::string path = KeepFailure(name + ".toml", ScenarioText(scenario, description));
    if (KeepFolder()) {
      for (const auto& [file, bytes] : outcome.evidence) KeepFailure(name + "/" + file, bytes);
    }
    std::vector<std::string> command{"ibverify-hil", "replay", path, "--opensm",
                                     options_.run.program};
    if (options_.against) command.insert(command.end(), {"--against", *options_.against});
    return fmt::format("{}\nTo see it again:\n  {}\n", description, ShellQuoted(command));
  }

  const Theme& theme_;
  SearchOptions options_;
  SearchResult result_;
};

}  // namespace

SearchResult Search(const Theme& theme, SearchOptions options) {
  return Searcher(theme, std::move(options)).Search();
}

Outcome RunAgainst(const Scenario& scenario, const RunOptions& options,
                   const std::optional<std::string>& against, Comparison& comparison) {
  Outcome ours = Run(scenario, options);
  if (!against || ours.failure) return ours;
  RunOptions other = options;
  other.program = *against;
  other.keep_evidence = false;
  ours.failure = comparison.Add(ours, Run(scenario, other));
  // The timing of OpenSM's threads can cost a sweep more, but not every time.
  for (unsigned runs = 1; ours.failure && runs < kRepeats; ++runs) {
    if (!Comparison().Add(Run(scenario, options), Run(scenario, other))) ours.failure.reset();
  }
  return ours;
}

std::string Describe(const Scenario& scenario, const Failure& failure) {
  constexpr size_t kMostSettings = 12;
  const Topology& fabric = scenario.fabric;
  std::string text = fmt::format("{} and {}", Count(fabric.hosts().size(), "host port"),
                                 Count(fabric.switch_count(), "switch", "switches"));
  if (scenario.config.settings.size() <= kMostSettings) {
    for (const auto& [name, value] : scenario.config.settings) {
      text += fmt::format("; {} {}", name, value);
    }
  }
  for (const auto& [name, content] : scenario.config.files) text += "; " + name;
  text += "\n  0. start";
  for (size_t i = 0; i < std::min(failure.steps_done, scenario.steps.size()); ++i) {
    text += fmt::format("\n  {}. {}", i + 1, Describe(scenario.steps[i], fabric));
  }
  Result shown = failure.entry;
  for (const Waived& each : failure.entry.waived) shown.witnesses.push_back(each.witness);
  return text + "\nThen this does not hold:" + Explain(shown);
}

}  // namespace ibverify::scenarios
