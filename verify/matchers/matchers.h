// Holds a fabric to requirements inside a test:
//
//   EXPECT_THAT(fabric, Passes("route.*"));  // In a TEST.
//   RC_ASSERT_PASSES(fabric, "route.*");     // In an RC_GTEST_PROP.
#pragma once

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <string>
#include <string_view>

#include "verify/evidence/evidence.h"

namespace ibverify {

// Empty where `ibverify check --only GLOB` would exit 0; else each failure with its first
// findings, or why nothing that GLOB matches could be checked. `globs` are separated by spaces.
std::string Failures(const Evidence& evidence, std::string_view globs = "*");
std::string Failures(const Fabric& fabric, std::string_view globs = "*");

// Matches an Evidence or a Fabric that has no Failures().
MATCHER_P(Passes, globs, std::string(negation ? "fails " : "passes ") + globs) {
  const std::string failures = Failures(arg, globs);
  *result_listener << failures;
  return failures.empty();
}

}  // namespace ibverify

#define RC_ASSERT_PASSES(evidence, globs)                                  \
  do {                                                                     \
    const std::string rc_failures = ::ibverify::Failures(evidence, globs); \
    if (!rc_failures.empty()) RC_FAIL(rc_failures);                        \
  } while (false)
