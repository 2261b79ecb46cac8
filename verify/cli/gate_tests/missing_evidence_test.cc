// Evidence that is missing, unreadable or old must not give exit 0.
#include "verify/cli/gate_tests/site.h"

namespace ibverify {
namespace {

using testing::HasSubstr;
using testing::Not;

class Asking : public Site {};

TEST_F(Asking, APlanNeedsATopology) {
  Write("sm.txt", Slurp(checkout_ / "property_tests/fuzz/seeds/saquery-smir/one-master"));
  EXPECT_THAT(Ibverify("check sm.txt"), Exits(0, "PASS"));
  EXPECT_THAT(Ibverify("check sm.txt --plan healthy/opensm-subnet.lst"),
              Exits(2, "--plan: nothing could be checked (topology.as-planned: no topology"));
}

TEST_F(Asking, EachOnlyGlobMustCheckSomething) {
  EXPECT_THAT(Ibverify("check healthy/opensm-subnet.lst --only topology.*"), Exits(0, "PASS"));
  EXPECT_THAT(Ibverify("check healthy/opensm-subnet.lst --only topology.* --only route.*"),
              Exits(2, "--only route.*: nothing could be checked"));
}

TEST_F(Asking, RequireTakesNoSkip) {
  EXPECT_THAT(Ibverify("check healthy --require route.reachable"), Exits(0, "PASS"));
  EXPECT_THAT(Ibverify("check healthy --require topology.*"), Exits(2, "no --plan was given"));
  EXPECT_THAT(Ibverify("check healthy/opensm-subnet.lst --require route.reachable"),
              Exits(2, "no forwarding tables"));
  EXPECT_THAT(Ibverify("check healthy --only route.minmal"), Exits(2, "mean route.minimal?"));
  EXPECT_THAT(Ibverify("check healthy --require ruote.*"), Exits(2, "matches no requirement"));
  EXPECT_THAT(Ibverify("check healthy --only topology.* --require route.*"),
              Exits(2, "matches no requirement"));
}

TEST_F(Asking, NothingCheckedGivesOnlyTheReasonsThatConcernTheEvidence) {
  Write("sm/info", "sminfo: sm lid 1 sm guid 0x1, activity count 9 priority 0 state 3 SMINFO\n");
  const CommandRun run = Ibverify("check sm");
  EXPECT_THAT(run, Exits(2, "sminfo tells of one SM at a time"));
  EXPECT_THAT(run.err, Not(HasSubstr("packet")));
}

class Folders : public Site {
 protected:
  Folders() {
    fs::create_directory("loop/tables");
    fs::rename("loop/opensm.fdbs", "loop/tables/opensm.fdbs");
  }
};

TEST_F(Folders, ALinkedSubfolderIsRead) {
  fs::rename("loop/tables", "elsewhere");
  fs::create_directory_symlink("../elsewhere", "loop/tables");
  EXPECT_THAT(Ibverify("check loop"), Exits(1, "FAIL  route.credit-loop-free"));
  fs::remove_all("elsewhere");
  EXPECT_THAT(Ibverify("check loop"), Exits(2, "loop/tables: No such file"));
}

TEST_F(Folders, LinksToThemselvesAndAboveAddNothing) {
  fs::create_directory_symlink(".", "healthy/self");
  fs::create_directory_symlink("..", "healthy/parent");
  EXPECT_THAT(Ibverify("check healthy"), Exits(0, "PASS"));
}

TEST_F(Folders, AnUnreadableSubfolderMayHoldTheTables) {
  for (const fs::perms mode : {fs::perms::none, fs::perms::owner_read, fs::perms::owner_exec}) {
    fs::permissions("loop/tables", mode);
    EXPECT_THAT(Ibverify("check loop"), Exits(2, "Permission denied"));
  }
  MakeUnreadable("loop/tables");
  EXPECT_THAT(Ibverify("check loop/opensm-subnet.lst loop/tables"), Exits(2, "Permission denied"));
  fs::permissions("loop/tables", fs::perms::owner_all);
}

TEST_F(Folders, AnUnreadableFileMattersIfItsNameIsThatOfEvidence) {
  for (const auto& [name, exit_code] : {std::pair("healthy/job.err", 0), {"healthy/a.pcap", 2}}) {
    Write(name, "text\n");
    MakeUnreadable(name);
    EXPECT_EQ(Ibverify("check healthy").exit_code, exit_code) << name;
  }
}

TEST_F(Folders, AHealthyVarLogPassesForAnyUser) {
  Write("healthy/dpkg.log", "2027-01-02 status installed opensm\n");
  Write("healthy/wtmp", "");
  fs::create_symlink("../../usr/share/doc/systemd/README.logs", "healthy/README");
  fs::create_directory("healthy/private");
  MakeUnreadable("healthy/private");
  for (const char* name : {"healthy/auth.log", "healthy/btmp", "healthy/syslog.2.gz"}) {
    Write(name, "secret");
    MakeUnreadable(name);
  }
  Write("healthy/anything", "secret");
  MakeUnreadable("healthy/anything");
  EXPECT_THAT(Ibverify("check healthy --require route.reachable"), Exits(0, "PASS"));

  // OpenSM's default logging writes no tables.
  fs::remove("healthy/opensm.fdbs");
  EXPECT_THAT(Ibverify("check healthy"), Exits(2, "healthy/anything: Permission denied"));
  fs::remove("healthy/anything");
  EXPECT_THAT(Ibverify("check healthy"), Exits(0, "routing was not checked"));
}

TEST_F(Folders, WhatAKilledRunLeftIsPassedOver) {
  Write("healthy/.ibverify-0badf00d", Slurp("loop/tables/opensm.fdbs").substr(0, 999));
  EXPECT_THAT(Ibverify("check healthy"), Exits(0, "PASS"));
}

constexpr char kPassingLog[] = R"(<testsuite name="A"><testcase name="Works"/></testsuite>)";

class Reporting : public Site {
 protected:
  Reporting() {
    fs::create_directory("results");
    Ibverify("check healthy --json results/good.json");
    Ibverify("check loop --json bad.json --junit bad.xml");
  }
};

TEST_F(Reporting, AnUnreadableFileOrFolderIsRefused) {
  for (const char* name : {"results/bad.json", "results/bad"}) {
    fs::copy("bad.json", name);
    MakeUnreadable(name);
    EXPECT_THAT(Ibverify("report results"), Exits(2, std::string(name) + ": Permission denied"));
    fs::remove(name);
  }
  fs::create_directory("results/lab");
  MakeUnreadable("results/lab");
  EXPECT_THAT(Ibverify("report results"), Exits(2, "results/lab: Permission denied"));
}

TEST_F(Reporting, TextAboveTheResultsChangesNothing) {
  for (const char* stored : {"bad.json", "bad.xml"}) {
    Write("results/bad", "$ ibverify check loop\nwarning: old locale\n" + Slurp(stored));
    EXPECT_THAT(Ibverify("report results"), Exits(1, "FAIL  route.credit-loop-free")) << stored;
  }
}

TEST_F(Reporting, AnErrorMessageInPlaceOfResultsIsRefused) {
  Write("results/settings.json", R"({"editor": "vi"})");
  EXPECT_THAT(Ibverify("report results"), Exits(0, "passed over 1 unrelated file"));
  Write("results/bad.json", std::string(200, ' ') + "bash: line 1: ibverify: command not found\n");
  EXPECT_THAT(Ibverify("report results"), Exits(2, "results/bad.json: is empty, cut short"));
}

TEST_F(Reporting, ASuitesOwnErrorFails) {
  for (
      const char* log : {
          R"(<testsuite name="Sm"><error message="no simulator"/></testsuite>)",
          R"(<testsuites><testsuite name="Sm" errors="1"><testcase name="A"/></testsuite></testsuites>)",
          R"(<testsuites name="Sm" failures="1"><testsuite name="B" failures="0"/></testsuites>)",
      }) {
    Write("results/test.xml", log);
    EXPECT_THAT(Ibverify("report results"), Exits(1, "FAIL  test.Sm")) << log;
  }
}

TEST_F(Reporting, AProgramThatFailedAfterItsLastTestFails) {
  Write("results/leaky_test/test.xml", kPassingLog);
  // The first bytes of Bazel 7's files for a test that passed, and for one that did not.
  Write("results/leaky_test/test.cache_status", "\x08\x01\x10\x01\x18\x01");
  EXPECT_THAT(Ibverify("report results"), Exits(0, "PASS"));
  Write("results/leaky_test/test.cache_status", std::string_view("\x08\x01\x10\x00\x18\x04", 6));
  EXPECT_THAT(Ibverify("report results"), Exits(1, "FAIL  test.leaky_test"));
}

TEST_F(Reporting, ALogOfAnEarlierRunIsRefused) {
  Write("logs/new/test.xml", kPassingLog);
  Write("logs/old/test.xml", kPassingLog);
  EXPECT_THAT(Ibverify("report logs"), Exits(0, "PASS"));
  MakeOld("logs/old/test.xml", std::chrono::days(3));
  EXPECT_THAT(Ibverify("report logs"), Exits(2, "logs/old/test.xml: is left from an earlier run"));
  EXPECT_THAT(Ibverify("report logs --max-age 100"), Exits(0, "PASS"));
  EXPECT_THAT(Ibverify("report logs/old logs/new"), Exits(0, "PASS"));
  Write("logs/old/test.xml",
        R"(<testsuite name="A" timestamp="2020-03-01T10:00:00"><testcase name="B"/></testsuite>)");
  EXPECT_THAT(Ibverify("report logs"), Exits(2, "it is from 2020-03-01 10:00"));
}

TEST_F(Reporting, AWarningStaysAWarningThroughJunit) {
  Ibverify("check loop --write-baseline known.toml --junit waived.xml");
  EXPECT_THAT(Ibverify("report waived.xml"), Exits(0, "WARN  route.credit-loop-free"));
  EXPECT_THAT(Ibverify("report waived.xml --only route.reachable").out, Not(HasSubstr("WARN")));
}

}  // namespace
}  // namespace ibverify
