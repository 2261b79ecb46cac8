// A scenario as a TOML file that needs nothing beside it.
#pragma once

#include <string>
#include <string_view>

#include "hw_tests/scenarios/scenario.h"

namespace ibverify::scenarios {

// `remark` goes at the top, as a comment.
std::string ScenarioText(const Scenario& scenario, std::string_view remark);
// Throws InputError.
Scenario ParseScenario(const std::string& file, std::string_view text);

// One line, with the fabric's names: "unplug L1_0 port 3 (trap)".
std::string Describe(const Step& step, const Topology& fabric);

}  // namespace ibverify::scenarios
