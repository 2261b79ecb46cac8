// Runs the scenarios of one theme until one fails, then shrinks that and saves it.
#pragma once

#include <optional>
#include <string>

#include "hw_tests/scenarios/compare.h"
#include "hw_tests/scenarios/draw_scenario.h"
#include "hw_tests/scenarios/run.h"

namespace ibverify::scenarios {

struct SearchOptions {
  RunOptions run;
  std::optional<std::string> against;  // Another build.
  Site site;
  uint64_t seed = 1;
  uint64_t steps = 0;  // It stops after the scenario that reaches this many.
};

struct SearchResult {
  std::string version;
  uint64_t scenarios = 0;
  uint64_t steps = 0;  // Those that had an effect, each start of a scenario included.
  std::map<std::string, std::pair<Entry, uint64_t>> requirements;  // See Outcome.
  std::map<std::string, uint64_t> known_faults;                    // With their scenarios.
  Comparison comparison;
  std::string failure;  // For a reader; empty if there is none.
};

SearchResult Search(const Theme& theme, SearchOptions options);

// Runs a scenario, and then holds it against the other build, if there is one.
Outcome RunAgainst(const Scenario& scenario, const RunOptions& options,
                   const std::optional<std::string>& against, Comparison& comparison);

// The fabric's size, the settings, the steps up to the failure, and the finding.
std::string Describe(const Scenario& scenario, const Failure& failure);

}  // namespace ibverify::scenarios
