// The rapidcheck generator of scenarios.
#pragma once

#include <optional>

#include "hw_tests/scenarios/scenario.h"
#include "hw_tests/scenarios/themes.h"

namespace ibverify::scenarios {

// What the user has fixed, in place of what would be drawn.
struct Site {
  std::optional<Topology> fabric;
  std::optional<SmConfig> config;
  SmConfig overrides;  // Outranks `config`, drawn or not.
};

// The same arguments give the same scenario. Its steps are drawn against a model of what is
// unplugged, powered off and joined, so that nearly all of them make sense.
Scenario DrawScenario(const Theme& theme, const Site& site, uint64_t seed, uint64_t index);

}  // namespace ibverify::scenarios
