#include "verify/report/reference/requirements.h"

#include <absl/strings/str_split.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "src/process/process.h"
#include "verify/cli/testing.h"

namespace ibverify {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::set<std::string> IdsThatCommandsJudge() {
  std::string results;
  for (std::vector<std::string> words : {std::vector<std::string>{"check", "examples/healthy"},
                                         {"diff", "examples/healthy", "examples/healthy"},
                                         {"route", "examples/healthy"},
                                         {"traffic", "examples/healthy", "--pattern", "shift"},
                                         {"whatif", "examples/healthy"}}) {
    words.insert(words.end(), {"--json", "-"});
    results += RunIbverify(words).out;
  }
  return absl::StrSplit(
      OutputOf(RunProcess({.words = {"jq", "-r", ".results[].id"}, .input = results}), "jq"), '\n',
      absl::SkipEmpty());
}

TEST(Requirements, EachHasItsSectionAndEachSectionItsRequirement) {
  const std::set<std::string> judged = IdsThatCommandsJudge();
  for (const std::string& id : judged) EXPECT_THAT(RequirementIds(), testing::Contains(id));
  for (const std::string_view id : RequirementIds()) {
    // Hardware suites judge these; no command does.
    const bool of_a_suite = id.starts_with("driver.") || id.starts_with("kernel.");
    EXPECT_TRUE(of_a_suite || judged.contains(std::string(id))) << id;
    EXPECT_THAT(RequirementHtml(id),
                AllOf(HasSubstr("<strong>Holds when"), HasSubstr("<p><strong>Why it matters"),
                      HasSubstr("<p><strong>Source"), HasSubstr("<p><strong>To fix"),
                      testing::Not(HasSubstr("href="))))
        << id;
  }
}

}  // namespace
}  // namespace ibverify
