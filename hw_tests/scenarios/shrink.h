// Makes a failing scenario as small as it can be.
#pragma once

#include <functional>

#include "hw_tests/scenarios/scenario.h"

namespace ibverify::scenarios {

// Takes away steps, nodes, cables and settings for as long as `still_fails`, which is called at
// most `most_tries` times.
Scenario Shrink(const Scenario& scenario, const std::function<bool(const Scenario&)>& still_fails,
                unsigned most_tries);

}  // namespace ibverify::scenarios
