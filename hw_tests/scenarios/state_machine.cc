// OpenSM through drawn scenarios, one test for each theme.
#include "hw_tests/scenarios/suite.h"

namespace ibverify::scenarios {

void PrintTo(const Theme& theme, std::ostream* out) { *out << theme.name; }

namespace {

class StateMachine : public ScenarioTest, public testing::WithParamInterface<Theme> {};

TEST_P(StateMachine, FindsNoNewFault) {
  ExpectNoNewFault(GetParam(), OptionsFor(GetParam().share));
}

INSTANTIATE_TEST_SUITE_P(, StateMachine, testing::ValuesIn(Themes()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace ibverify::scenarios
