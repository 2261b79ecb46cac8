// `gen`, `route` and `traffic`, as a user chains them.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "src/fabric/generate/shapes.h"
#include "src/fabric/generate/wiring.h"
#include "src/formats/write/ibnetdiscover.h"
#include "verify/cli/testing.h"

namespace ibverify {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

MATCHER_P2(Exits, code, text, "") {
  *result_listener << "exit " << arg.exit_code << '\n' << arg.out << arg.err;
  return arg.exit_code == code && (arg.out + arg.err).find(text) != std::string::npos;
}

Words operator+(Words a, const Words& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

// 4 leaves of 4 hosts, whose ports 5 to 8 lead to the 4 spines.
const Words kTree{"pgft", "--down", "4,4", "--up", "1,4"};
const Words kNoCommonSpine{"--cut", "L1_0:5", "--cut", "L1_0:6",
                           "--cut", "L1_1:7", "--cut", "L1_1:8"};
constexpr char kSpines[] =
    "0x0002c90000200004\n0x0002c90000200005\n0x0002c90000200006\n0x0002c90000200007\n";

std::string Gen(const Words& words) {
  const CommandRun run = RunIbverify(Words{"gen"} + words);
  EXPECT_EQ(run.exit_code, 0) << run.err;
  return ScratchFile("fabric.topo", run.out);
}

std::string Routed(const std::string& topology, const Words& options = {}) {
  const std::string folder = ScratchFolder() + "/tables";
  EXPECT_THAT(RunIbverify(Words{"route", topology, "-o", folder} + options), Exits(0, "wrote"));
  return folder;
}

TEST(Gen, MakesEachShape) {
  const auto counts = [](const Words& words) { return RunIbverify({"check", Gen(words)}); };
  EXPECT_THAT(counts({"fat-tree", "--levels", "3", "--radix", "4"}),
              Exits(0, "20 switches, 16 CA ports, 48 links"));
  EXPECT_THAT(counts(kTree + Words{"--parallel", "2,3"}),
              Exits(0, "8 switches, 32 CA ports, 80 links"));
  EXPECT_THAT(counts({"ring", "5"}), Exits(0, "5 switches, 5 CA ports, 10 links"));
  EXPECT_THAT(counts({"torus", "3,2", "--hosts", "2"}),
              Exits(0, "6 switches, 12 CA ports, 21 links"));
  EXPECT_THAT(counts({"dragonfly", "2,2"}), Exits(0, "10 switches, 10 CA ports, 25 links"));
  EXPECT_THAT(counts(kTree + Words{"--fail-switches", "1", "--fail-cables", "25%"}),
              Exits(0, "7 switches, 16 CA ports, 25 links"));
}

TEST(Gen, TheSeedDecidesTheFailures) {
  const auto with = [](const char* seed) {
    return Slurp(Gen(kTree + Words{"--fail-cables", "3", "--seed", seed}));
  };
  EXPECT_EQ(with("7"), with("7"));
  EXPECT_NE(with("7"), with("8"));
}

TEST(Gen, RefusesWhatCannotBe) {
  const auto gen = [](const Words& words) { return RunIbverify(Words{"gen"} + words); };
  EXPECT_THAT(gen({"fat-tree", "--levels", "8", "--radix", "254"}), Exits(2, "LIDs"));
  EXPECT_THAT(gen({"pgft", "--down", "300,2", "--up", "1,2"}), Exits(2, "254 ports"));
  EXPECT_THAT(gen({"ring", "5", "--radix", "4"}), Exits(2, "usage"));
  EXPECT_THAT(gen(kTree + Words{"--fail-cables", "17"}), Exits(2, "17 of 16"));
  EXPECT_THAT(gen(kTree + Words{"--cut", "L1_0:9"}), Exits(2, "no cable on port 9"));
}

TEST(Route, WritesTablesThatPassCheck) {
  const std::string tables = Routed(Gen(kTree + Words{"--lmc", "2", "--fail-cables", "2"}));
  EXPECT_THAT(RunIbverify({"check", tables}), Exits(0, "all 960 pairs arrive"));
  // Only the tables show the LMC here.
  EXPECT_THAT(RunIbverify({"check", tables + "/opensm-subnet.lst", tables + "/opensm.fdbs"}),
              Exits(0, "all 960 pairs arrive"));
}

TEST(Route, WritesRowsAsOpenSmDoes) {
  const std::string tables = Routed(Gen(kTree));
  EXPECT_THAT(Slurp(tables + "/opensm.fdbs"), AllOf(HasSubstr("\n0x0001 : 001  : 01   : yes\n"),
                                                    HasSubstr("\n0x0006 : 006  : 03   : yes\n"),
                                                    HasSubstr("\n0x0011 : 000  : 00   : yes\n")));
  EXPECT_THAT(
      Slurp(tables + "/opensm-lfts.dump"),
      HasSubstr("('L1_0'):\n0x0001 001 # Channel Adapter portguid 0x0002c90000100001: 'H0'\n"));
}

TEST(Route, SaysWhyAFabricIsNoTree) {
  for (const Words& shape : {Words{"ring", "5"}, Words{"ring", "4"}, Words{"torus", "4,4"},
                             Words{"torus", "5,5"}, Words{"dragonfly", "4,2"}}) {
    EXPECT_THAT(RunIbverify({"route", Gen(shape)}), Exits(2, "no fat tree: "));
  }
  const std::string two = ScratchFile("two.topo", IbnetdiscoverText(Ring(2)));
  EXPECT_THAT(RunIbverify({"route", two}), Exits(0, "all 2 pairs arrive"));
}

TEST(Route, LeavesAStrayCableUnused) {
  Wiring wiring;
  std::vector<Wiring::Handle> switches;
  for (int n = 0; n < 6; ++n) switches.push_back(wiring.AddSwitch(fmt::format("S{}", n)));
  for (int leaf = 0; leaf < 4; ++leaf) {
    for (const auto peer : {wiring.AddHost(), wiring.AddHost(), switches[4], switches[5]})
      wiring.Connect(switches[leaf], peer);
  }
  wiring.Connect(switches[0], switches[1]);
  EXPECT_THAT(RunIbverify({"route", ScratchFile("stray.topo", IbnetdiscoverText(wiring.Build()))}),
              Exits(0, "1 cable within a level"));
}

TEST(Route, JoinsLeavesWithNoSpineInCommon) {
  EXPECT_THAT(
      RunIbverify({"route", Gen(kTree + kNoCommonSpine), "--roots", ScratchFile("roots", kSpines)}),
      Exits(0, "all 240 pairs arrive"));
}

TEST(Route, NamesThePairsThatHaveNoRoute) {
  const std::string apart =
      Gen(kTree + kNoCommonSpine + Words{"--remove", "L1_2", "--remove", "L1_3"});
  EXPECT_THAT(RunIbverify({"route", apart}), Exits(1, "32 of 56 pairs never arrive"));
}

TEST(Route, ReadsRootsFiles) {
  const auto with = [](std::string_view roots) {
    return RunIbverify({"route", Gen(kTree), "--roots", ScratchFile("roots", roots)});
  };
  EXPECT_THAT(with(std::string("# spines\r\n") + kSpines + "0xdead # gone\r\n"),
              Exits(0, "not in the fabric: 1 root"));
  EXPECT_THAT(with("0x0002c90000200004\n"), Exits(0, "overloaded"));
  EXPECT_THAT(with("0x0002c90000200004\nspine\n"), Exits(2, "roots:2: expected the GUID"));
  EXPECT_THAT(with("0x0002c90000100000\n"), Exits(2, "adapter"));
  EXPECT_THAT(with("0xdead\n"), Exits(2, "names no switch"));
}

TEST(Route, FollowsAFailureAndItsRepair) {
  const std::string cut =
      Routed(Gen(kTree + Words{"--cut", "L1_0:5"}), {"--previous", Routed(Gen(kTree))});
  EXPECT_THAT(RunIbverify({"traffic", cut}), Exits(0, "worst 2"));
  EXPECT_THAT(RunIbverify({"traffic", Routed(Gen(kTree), {"--previous", cut})}),
              Exits(0, "worst 1"));
}

TEST(Route, ReturnsToNoCongestionAfterASpineAndACableAreMended) {
  std::string tables = Routed(Gen(kTree));
  for (const Words& damage :
       {Words{"--remove", "L2_0"}, Words{"--remove", "L2_0", "--cut", "L1_1:7"},
        Words{"--cut", "L1_1:7"}, Words{}}) {
    tables = Routed(Gen(kTree + damage), {"--previous", tables});
  }
  EXPECT_THAT(RunIbverify({"traffic", tables}), Exits(0, "worst 1"));
}

TEST(Route, WritesGroupsThatPassCheckAndRemovesThemWhenNotAsked) {
  const std::string topology =
      Gen({"pgft", "--down", "4,4,8", "--up", "1,4,4", "--fail-cables", "6"});
  const std::string tables = Routed(topology, {"--adaptive"});
  EXPECT_THAT(Slurp(tables + "/ibdiagnet2.far"), HasSubstr("Free"));
  EXPECT_THAT(RunIbverify({"check", tables, "--strict", "--only", "route.*"}), Exits(0, "PASS"));
  EXPECT_THAT(RunIbverify({"route", topology, "-o", tables}), Exits(0, "wrote"));
  EXPECT_FALSE(std::filesystem::exists(tables + "/ibdiagnet2.far"));
}

TEST(Route, TakesAnotherLmcThanThePreviousTablesHad) {
  const std::string before = Routed(Gen(kTree));
  Routed(Gen(kTree + Words{"--lmc", "1"}), {"--lmc", "1", "--previous", before});
}

TEST(Route, GivesAReturningHostItsOldSlot) {
  const std::string both_gone = Routed(Gen(kTree + Words{"--remove", "H1", "--remove", "H2"}),
                                       {"--previous", Routed(Gen(kTree))});
  EXPECT_THAT(Slurp(Routed(Gen(kTree + Words{"--remove", "H1"}), {"--previous", both_gone}) +
                    "/opensm-ftree-ca-order.dump"),
              HasSubstr("H0\n0xFFFF\tDUMMY\n0x0003\tH2\n"));
}

TEST(Route, KeepsLidsAndSlotsWhenAHostGoes) {
  const std::string fewer = Gen(kTree + Words{"--remove", "H1"});
  const std::string tables = ScratchFolder();
  EXPECT_THAT(RunIbverify({"route", fewer, "--previous", Routed(Gen(kTree)), "-o", tables}),
              Exits(0, " 0 entries changed"));
  EXPECT_THAT(Slurp(tables + "/opensm-ftree-ca-order.dump"),
              HasSubstr("H0\n0xFFFF\tDUMMY\n0x0003\tH2\n"));
}

TEST(Route, AssignsLidsWhereThereAreNone) {
  const std::string bare = ScratchFile("bare.topo", IbnetdiscoverText(Pgft({{2, 2}, {1, 2}})));
  EXPECT_THAT(Slurp(Routed(bare, {"--lmc", "1"}) + "/opensm-ftree-ca-order.dump"),
              "0x0002\tH0\n0x0004\tH1\n0x0006\tH2\n0x0008\tH3\n");
  EXPECT_THAT(RunIbverify({"route", Gen(kTree), "--lmc", "1"}), Exits(2, "does not fit"));
}

// 4 hosts share each leaf's one uplink.
const Words kThinTree{"pgft", "--down", "4,3", "--up", "1,1"};

TEST(Traffic, MeasuresEachPattern) {
  const std::string tables = Routed(Gen(kThinTree));
  const auto traffic = [&](const Words& words) {
    return RunIbverify(Words{"traffic", tables} + words);
  };
  EXPECT_THAT(traffic({"--pattern", "shift"}), Exits(0, "worst 4"));
  EXPECT_THAT(traffic({"--pattern", "alltoall"}), Exits(0, "worst 32"));
  EXPECT_THAT(traffic({"--pattern", "bisection"}), Exits(0, "worst 4"));
  EXPECT_THAT(traffic({"--max-congestion", "3"}), Exits(1, "4 flows share"));
  EXPECT_THAT(traffic({"--pattern", "shfit"}), Exits(2, "not shift"));
}

TEST(Traffic, ReadsFlowFiles) {
  const std::string tables = Routed(Gen(kThinTree));
  const auto with = [&](std::string_view flows) {
    return RunIbverify({"traffic", tables, "--pattern", ScratchFile("flows", flows)});
  };
  EXPECT_THAT(with("# flows\nH0 H4\n2,H8 # by LID\n\"H2\" -> H5 port 1\nH0\tH1\n"),
              AllOf(Exits(0, "worst 3"), Exits(0, "50.0%")));
  EXPECT_THAT(with("H0 H4\nH0\n"), Exits(2, "flows:2: expected a source and a destination"));
  EXPECT_THAT(with("H0 nobody\n"), Exits(2, "flows:1: "));
  EXPECT_THAT(with("H0 L1_1\n"), Exits(2, "is a switch"));
}

TEST(Traffic, DoesNotPassOnLostFlows) {
  const std::string tables = ScratchFolder();
  RunIbverify({"route", Gen(kThinTree + Words{"--cut", "L1_0:5"}), "-o", tables});
  EXPECT_THAT(RunIbverify({"traffic", tables}),
              AllOf(Exits(0, "64 of 132 flows never arrive"), Not(Exits(0, "pass  traffic"))));
  EXPECT_THAT(RunIbverify({"traffic", tables, "--max-congestion", "9"}), Exits(1, "never arrive"));
}

TEST(Check, SaysWhatTheEvidenceGivenLacks) {
  const std::string one_sm =
      "sminfo: sm lid 1 sm guid 0x1, activity count 9 priority 0 state 3 X\n";
  EXPECT_THAT(RunIbverify({"check", ScratchFile("sminfo", one_sm)}),
              Exits(2, "sm.single-master: sminfo tells of one SM at a time"));
}

}  // namespace
}  // namespace ibverify
