// A baseline must not hide what is new, and those that users stored must keep working.
#include "verify/gate/baseline.h"

#include <absl/strings/str_replace.h>

#include "src/fabric/generate/failures.h"
#include "src/fabric/generate/shapes.h"
#include "verify/cli/gate_tests/site.h"

namespace ibverify {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr char kTree[] = "gen fat-tree --levels 2 --radix 4";

class HeldCabling : public Site {
 protected:
  HeldCabling() {
    Write("whole.topo", Ibverify(kTree).out);
    Ibverify("check whole.topo --write-baseline known.toml");
  }
  static CommandRun After(const std::string& damage) {
    Write("now.topo", Ibverify(kTree + damage).out);
    return Ibverify("check now.topo --baseline known.toml");
  }
  static void SlowEveryLink() {
    Write("now.topo", absl::StrReplaceAll(Slurp("whole.topo"), {{"4xQDR", "1xSDR"}}));
  }
};

TEST_F(HeldCabling, PassesTheSameFabric) {
  EXPECT_THAT(After(""), Exits(0, "pass  topology.unchanged"));
  const std::string json = Ibverify("check now.topo --baseline known.toml --json -").out;
  EXPECT_THAT(json, HasSubstr("\"the baseline's 16 cables are there, and none is slower\""));
  EXPECT_GT(json.find("topology.unchanged"), json.find("topology.responsive"));
  EXPECT_LT(json.find("topology.unchanged"), json.find("packet.icrc"));
}

TEST_F(HeldCabling, FailsLostHostsSwitchesAndCables) {
  EXPECT_THAT(After(" --remove H0 --remove H2 --remove H4 --remove H6"),
              Exits(1, "4 of the baseline's 16 cables lost"));
  EXPECT_THAT(After(" --remove L2_1"),
              Exits(1, "L2_1 (0x0002c90000200005) is gone, with 4 cables"));
  EXPECT_THAT(After(" --cut L1_0:3"), Exits(1, "the cable L1_0 port 3 - L2_0 port 1 is gone"));
}

TEST_F(HeldCabling, FailsWhenEveryLinkSlowsDownAlike) {
  SlowEveryLink();
  EXPECT_THAT(Ibverify("check now.topo --baseline known.toml"),
              Exits(1, "runs at 1xSDR, but ran at 4xQDR"));
  // From 40 Gb/s to 2.5.
  EXPECT_THAT(Ibverify("check now.topo --baseline known.toml --json -"), Exits(1, "\"size\": 38"));
}

TEST_F(HeldCabling, PassesAFabricThatGrew) {
  Write("less.topo", Ibverify(std::string(kTree) + " --remove H0").out);
  Ibverify("check less.topo --write-baseline known.toml");
  EXPECT_THAT(After(""), Exits(0, "; 1 new cable"));
  EXPECT_THAT(After(" --remove H2"), Exits(1, "15 cables lost or slower; 1 new cable"));
}

TEST_F(HeldCabling, IsHeldByItsCountsInAMergedReport) {
  Ibverify("check whole.topo --json run.json");
  ASSERT_THAT(Ibverify("report run.json --write-baseline merged.toml"), Exits(0, "wrote"));
  After(" --remove H0");
  EXPECT_THAT(Ibverify("check now.topo --baseline merged.toml"), Exits(1, "links fell from 16"));
  Ibverify("check now.topo --json run.json");
  for (const std::string baseline : {"merged.toml", "known.toml"}) {
    EXPECT_THAT(Ibverify("report run.json --baseline " + baseline),
                Exits(1, "ca_ports fell from 8 to 7"));
  }
  SlowEveryLink();
  Ibverify("check now.topo --json run.json");
  EXPECT_THAT(Ibverify("report run.json --baseline merged.toml"),
              Exits(1, "link_gbps fell from 640 to 40"));
}

TEST_F(HeldCabling, PutsHostsDownToTheLeafThatWentWithThem) {
  const CommandRun run = After(" --remove L1_0 --remove H0 --remove H1");
  EXPECT_THAT(run, Exits(1, "L1_0 (0x0002c90000200000) is gone, with 4 cables"));
  EXPECT_THAT(run, Exits(1, "1 new finding"));
  EXPECT_THAT(run.out, HasSubstr("L1_0 port 3 - L2_0 port 1"));
}

TEST_F(HeldCabling, IsHeldApartForEachFabricOfAMergedReport) {
  Ibverify("check whole.topo --json east.json");
  Ibverify("check whole.topo --json west.json");
  Ibverify("report east.json west.json --write-baseline merged.toml");
  const std::string judge = "report east.json west.json --baseline merged.toml";
  EXPECT_THAT(Ibverify(judge), Exits(0, "PASS"));
  After(" --remove H0");
  Ibverify("check now.topo --json west.json");
  EXPECT_THAT(Ibverify(judge), Exits(1, "ca_ports fell from 8 to 7"));
}

TEST_F(HeldCabling, YieldsToTheComparisonThatDiffMakes) {
  Ibverify("diff whole.topo whole.topo --write-baseline same.toml");
  EXPECT_THAT(Slurp("same.toml"), Not(HasSubstr("cables")));
  EXPECT_THAT(Ibverify("diff whole.topo whole.topo --baseline same.toml"),
              Exits(0, "the same 16 cables"));
}

TEST_F(HeldCabling, IsListedOnceAndLeftOutByOnly) {
  const std::string text = Slurp("known.toml");
  EXPECT_EQ(text.find("cables = ["), text.rfind("cables = ["));
  After(" --remove H0");
  EXPECT_THAT(Ibverify("check now.topo --baseline known.toml --only topology.consistent"),
              Exits(0, "PASS"));
}

TEST_F(HeldCabling, ADamagedCableLineIsRefused) {
  Write("known.toml", absl::StrReplaceAll(Slurp("known.toml"), {{" 4xQDR\"", " 4xQD\""}}));
  EXPECT_THAT(After(""), Exits(2, "a cable is two ports and a rate"));
}

TEST_F(HeldCabling, ACableMayBeListedFromEitherEndOrTwice) {
  const std::string text = Slurp("known.toml");
  const std::string cable = "\"0x0002c90000200000/3 0x0002c90000200004/1 4xQDR\",";
  const std::string reversed = "\"0x0002c90000200004/1 0x0002c90000200000/3 4xQDR\",";
  ASSERT_THAT(text, HasSubstr(cable));
  for (const std::string& edited : {reversed, cable + reversed}) {
    Write("known.toml", absl::StrReplaceAll(text, {{cable, edited}}));
    const CommandRun run = After("");
    EXPECT_THAT(run, Exits(0, "cables are there"));
    EXPECT_THAT(run.out, Not(HasSubstr("new cable")));
  }
}

TEST(HeldFabric, KeysAFindingByGuidsAndPlacesItAtThePortsThatAreLeft) {
  const Topology tree = Pgft({{2, 2}, {1, 2}});
  const auto finding = [&](const Topology& now) {
    return CompareWithHeld(Hold(tree), now).witnesses.at(0);
  };
  const PortId uplink = tree.PortOf(0, 3);
  const std::string ends = "0x0002c90000200000/3 0x0002c90000200002/1";
  const Witness cut = finding(tree.Unplugged({&uplink, 1}));
  EXPECT_EQ(cut.key, ends + " is gone");
  EXPECT_EQ(cut.places.size(), 2);
  const Witness slower = finding(tree.Edited([&](auto, std::span<Port> ports) {
    ports[uplink].rate.lanes = ports[ports[uplink].peer].rate.lanes = 1;
  }));
  EXPECT_EQ(slower.key, ends + " is slower");
  EXPECT_EQ(slower.size, 40 - 10);
  const Witness spine = finding(WithoutNodes(tree, std::vector<NodeId>{3}));
  EXPECT_EQ(spine.key, "0x0002c90000200003 is gone");
  EXPECT_THAT(spine.steps,
              testing::ElementsAre("L1_0 port 4 - L2_1 port 1", "L1_1 port 4 - L2_1 port 2"));
  EXPECT_THAT(spine.places, testing::ElementsAre(testing::Field(&Place::port, 4),
                                                 testing::Field(&Place::port, 4)));
}

TEST(HeldFabric, ByItsCountsLeavesOutThoseThatAreNotKnown) {
  EXPECT_THAT(CountsOf({.switches = 1, .links = 2}).metrics,
              testing::ElementsAre(testing::Field(&Metric::name, "switches"),
                                   testing::Field(&Metric::name, "links")));
}

TEST(Waiver, HoldsThroughItsLastDay) {
  const auto status_on = [](const std::string& today) {
    Report report = ReportOn({Judged({{.key = "known"}})}, nullptr);
    ApplyBaseline(Accept(report, {}, "reason", "2030-06-30"), today, report);
    return report.entries.at(0).status;
  };
  EXPECT_EQ(status_on("2030-06-30"), Status::kWarn);
  EXPECT_EQ(status_on("2030-07-01"), Status::kFail);
}

class Renewing : public Site {
 protected:
  Renewing() { Ibverify("check loop --write-baseline known.toml --waiver-reason ticket-7"); }
};

TEST_F(Renewing, InPlaceKeepsTheReasons) {
  EXPECT_THAT(Ibverify("check loop --baseline known.toml --write-baseline known.toml"),
              Exits(0, "wrote known.toml"));
  EXPECT_THAT(Slurp("known.toml"), HasSubstr("ticket-7"));
}

TEST_F(Renewing, NeverDropsARequirementUnasked) {
  const std::string before = Slurp("known.toml");
  const std::string renew = "check loop/opensm-subnet.lst --write-baseline known.toml";
  EXPECT_THAT(Ibverify(renew), Exits(2, "route.credit-loop-free, route.loop-free"));
  EXPECT_THAT(Ibverify(renew + " --drop route.reachable"), Exits(2, "would lose"));
  EXPECT_EQ(Slurp("known.toml"), before);
  EXPECT_THAT(Ibverify(renew + " --only topology.*"), Exits(0, "wrote"));
  EXPECT_EQ(Slurp("known.toml"), before);
  EXPECT_THAT(Ibverify(renew + " --drop *"), Exits(0, "dropped from the baseline: "));
  EXPECT_THAT(Slurp("known.toml"), Not(HasSubstr("route.")));
}

// The files in `released` are as release 0.1.0 wrote them. Never write them again.
class Released : public Site {
 protected:
  Released() { fs::copy(checkout_ / "verify/cli/gate_tests/released", "."); }
};

TEST_F(Released, ABaselinesWaiversStillMatch) {
  const CommandRun run = Ibverify("check loop --baseline credit-loop.toml");
  EXPECT_THAT(run, Exits(0, "1 finding waived"));
  EXPECT_THAT(run.out, Not(HasSubstr("no finding needs")));
  EXPECT_THAT(run.out,
              testing::ContainsRegex("skip +topology.unchanged +the baseline does not hold"));
}

TEST_F(Released, ABaselineIsRenewedWithItsReasons) {
  ASSERT_THAT(Ibverify("check loop --write-baseline credit-loop.toml"), Exits(0, "wrote"));
  EXPECT_THAT(Slurp("credit-loop.toml"),
              HasSubstr("reason = \"Fallback after two cut cables\"\nexpires = 2999-12-31"));
}

TEST_F(Released, ResultsOpenWhole) {
  EXPECT_THAT(Ibverify("report credit-loop.json"), Exits(1, "L2_0 port 2 waits for L1_1 port 4"));
  EXPECT_THAT(Ibverify("report credit-loop.json --baseline credit-loop.toml"), Exits(0, "waived"));
}

}  // namespace
}  // namespace ibverify
