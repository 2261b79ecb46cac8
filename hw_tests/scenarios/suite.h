// The fixture of the tests that run scenarios, and their options.
#pragma once

#include <vector>

#include "hw_tests/rigs/suite.h"
#include "hw_tests/scenarios/search.h"

namespace ibverify::scenarios {

class ScenarioTest : public RigTest {
 protected:
  void SetUp() override;

  // As the command line has them, with `share` percent of its steps.
  static SearchOptions OptionsFor(unsigned share);
  // Searches, prints and publishes what was found, and fails the test on a new fault.
  static void ExpectNoNewFault(const Theme& theme, const SearchOptions& options);
};

// --against.
Option AgainstOption();
std::optional<std::string> AgainstFrom(const Arguments& arguments);

}  // namespace ibverify::scenarios
