// `route --groups`, judged by `check` and `diff`.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "verify/cli/testing.h"

namespace ibverify {
namespace {

using testing::AllOf;
using testing::HasSubstr;

const std::string kJoins =
    "# Two hosts and a switch.\n"
    "join ff12:401b:ffff::1 H0\n"
    "JOIN ff12:401b:ffff::1 \"H9\" send-only  # It gets nothing.\n"
    "join ff12:401b:ffff::1 L2_1\n"
    "join ff12:601b:ffff::1:ff00:1 H1 mlid=0xC040\n"
    "join ff12:601b:ffff::1:ff00:2 H12\n"
    "join ff12:401b:ffff::2 H3\n"
    "leave ff12:401b:ffff::2 H3\n";

class Groups : public testing::Test {
 protected:
  CommandRun Route(const std::string& groups, const std::string& to = ScratchFolder()) {
    return RunIbverify({"route", tree, "--groups", ScratchFile("groups.txt", groups), "-o", to});
  }

  std::string tree = ScratchFile(
      "tree.net", RunIbverify({"gen", "fat-tree", "--levels", "3", "--radix", "4"}).out);
  std::string before = ScratchFolder();
  std::string after = ScratchFolder();
};

TEST_F(Groups, WriteFilesThatPassCheck) {
  const CommandRun route = Route(kJoins, after);
  EXPECT_EQ(route.exit_code, 0) << route.err;
  EXPECT_THAT(route.out, HasSubstr("6 joins and 1 leave left 3 groups on 2 MLIDs"));
  EXPECT_THAT(Slurp(after + "/opensm.mcfdbs"), HasSubstr("0xC040 :"));
  const CommandRun check = RunIbverify({"check", after});
  EXPECT_EQ(check.exit_code, 0);
  EXPECT_THAT(check.out,
              AllOf(HasSubstr("pass  mcast.delivers"), HasSubstr("pass  snm.shared-mlid")));
}

TEST_F(Groups, SendExactlyTheBlocksThatChanged) {
  Route("", before);
  Route(kJoins, after);
  const std::string trace = Slurp(after + "/mft-mads.log");
  const auto diff = [&](const std::string& mads) {
    return RunIbverify({"diff", before, after, "--mads", ScratchFile("mads.log", mads)});
  };
  EXPECT_EQ(diff(trace).exit_code, 0);
  EXPECT_THAT(diff(trace.substr(0, trace.rfind("Writing"))).out,
              HasSubstr("FAIL  mft.complete-update"));
  EXPECT_THAT(diff(trace + trace).out, HasSubstr("FAIL  mft.minimal-update"));
}

TEST_F(Groups, DiffSaysWhyItSkipsDeterminism) {
  Route("", before);
  tree = ScratchFile(
      "cut.net",
      RunIbverify({"gen", "fat-tree", "--levels", "3", "--radix", "4", "--fail-cables", "1"}).out);
  Route("", after);
  const CommandRun run = RunIbverify({"diff", before, after});
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_THAT(run.out, AllOf(HasSubstr("1 cable changed"), HasSubstr("the cabling differs")));
}

TEST_F(Groups, SendSplitsTheReplayIntoUpdates) {
  EXPECT_THAT(Route(kJoins + "send\nleave ff12:401b:ffff::1 H0\n").out, HasSubstr("in 2 updates"));
}

TEST_F(Groups, NameTheLineThatIsWrong) {
  for (const std::string line : {"join fe80::1 H0", "join ff12::1 nobody", "join ff12::1 H0 loudly",
                                 "join ff12::1 H0 non-member", "leave ff12::1 H0", "jump"}) {
    const CommandRun run = Route("\n" + line + "\n");
    EXPECT_EQ(run.exit_code, 2) << line;
    EXPECT_THAT(run.err, HasSubstr("groups.txt:2: ")) << line;
  }
}

TEST_F(Groups, OfAnEarlierRunGoWithItsRoutesButOpenSmsOwnFilesStay) {
  Route(kJoins, after);
  ScratchFile("opensm-sa.dump", "", before);
  for (const std::string& folder : {before, after}) RunIbverify({"route", tree, "-o", folder});
  EXPECT_THAT(RunIbverify({"check", after}).out, testing::Not(HasSubstr("mcast.delivers")));
  EXPECT_EQ(Slurp(before + "/opensm-sa.dump"), "");
}

}  // namespace
}  // namespace ibverify
