#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "verify/cli/testing.h"
#include "verify/report/suggest.h"

namespace ibverify {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

TEST(Explain, PrintsOneSection) {
  const CommandRun run = RunIbverify({"explain", "Route.Reachable"});
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_THAT(run.out, AllOf(StartsWith("route.reachable\n\nHolds when"), HasSubstr("\nTo fix."),
                             Not(HasSubstr("**")), Not(HasSubstr("## "))));
}

TEST(Explain, TakesGlobsAndListsTheIds) {
  EXPECT_THAT(RunIbverify({"explain", "packet.*"}).out, HasSubstr("packet.icrc\n\nHolds when"));
  EXPECT_THAT(RunIbverify({"explain"}).out, HasSubstr("\nroute.reachable\n"));
}

void ExpectRefusal(std::vector<std::string> words, const std::string& message) {
  const CommandRun run = RunIbverify(std::move(words));
  EXPECT_EQ(run.exit_code, 2);
  EXPECT_EQ(run.out, "");
  EXPECT_THAT(run.err, HasSubstr(message));
}

TEST(Suggestions, NameTheIdCommandOrOptionThatWasMeant) {
  ExpectRefusal({"explain", "route.reachabel"}, "did you mean route.reachable?");
  ExpectRefusal({"explain", "icrc"}, "did you mean packet.icrc?");
  ExpectRefusal({"chekc", "dumps"}, "did you mean check?");
  ExpectRefusal({"what-if", "--help"}, "did you mean whatif?");
  ExpectRefusal({"check", "dumps", "--htlm", "x"}, "did you mean --html?");
  ExpectRefusal({"whatif", "dumps", "--swich=a"}, "did you mean --switch?");
}

TEST(Suggestions, AreNotMadeFromNothing) {
  const std::vector<std::string_view> known{"check", "gen", "diff"};
  for (const char* word : {"", "x", "ls", "banana"}) EXPECT_EQ(DidYouMean(word, known), "") << word;
  ExpectRefusal({"banana"}, "the commands are check, ");
}

}  // namespace
}  // namespace ibverify
