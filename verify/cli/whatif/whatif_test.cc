#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/wiring.h"
#include "src/formats/write/ibnetdiscover.h"
#include "verify/cli/testing.h"

namespace ibverify {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// Two spines, and three leaves with two servers each on ports 1 and 2. leaf-3 has one uplink.
std::string TreeFile() {
  Wiring wiring;
  const Wiring::Handle spine1 = wiring.AddSwitch("MF0;spine1:MQM9700/U1");
  const Wiring::Handle spine2 = wiring.AddSwitch("spine2");
  for (int i = 1, server = 1; i <= 3; ++i) {
    const Wiring::Handle leaf = wiring.AddSwitch("leaf-" + std::to_string(i));
    for (int port = 1; port <= 2; ++port) {
      wiring.Connect(leaf, wiring.AddCa("dgx00" + std::to_string(server++) + " mlx5_0"));
    }
    wiring.Connect(leaf, spine1);
    if (i < 3) wiring.Connect(leaf, spine2);
  }
  return ScratchFile("tree.topo", IbnetdiscoverText(AssignLids(wiring.Build())));
}

CommandRun Whatif(std::vector<std::string> words) {
  words.insert(words.begin(), {"whatif", TreeFile()});
  return RunIbverify(std::move(words));
}

TEST(Whatif, TriesEachLossAndNamesTheServersCutOff) {
  const CommandRun run = Whatif({});
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_THAT(run.out, AllOf(HasSubstr("2 of 10 single losses (5 switches, 5 cables) would cut"),
                             HasSubstr("losing switch spine1 cuts off 2 host ports"),
                             HasSubstr("servers: dgx[005-006]\n"),
                             ContainsRegex("skip +resilience.interrupted +no forwarding tables")));
}

TEST(Whatif, PassesALossThatCostsOnlyBandwidth) {
  const CommandRun run = Whatif({"--switch", "spine2"});
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_THAT(run.out, HasSubstr("leaf-1 keeps 50% of its bandwidth (1 of 2 uplinks)"));
}

TEST(Whatif, DoesNotCountTheHostsOfALostSwitchAsCutOff) {
  const CommandRun run = Whatif({"--switch", "leaf-[1-2]"});
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_THAT(run.out, HasSubstr("all servers that lose a port: dgx[001-004]\n"));
}

TEST(Whatif, WarnsWhereOnlyAPathThatDescendsAndClimbsIsLeft) {
  const CommandRun run = Whatif({"--cable", "MF0;spine1:MQM9700/U1:1"});
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_THAT(run.out, ContainsRegex("WARN +resilience.up-down +8 of 30 pairs"));
}

TEST(Whatif, TakesAHostsCableFromEitherEnd) {
  for (const char* cable : {"leaf-2:1", "dgx003", "dgx003 mlx5_0:1"}) {
    const CommandRun run = Whatif({"--cable", cable});
    EXPECT_EQ(run.exit_code, 1) << cable;
    EXPECT_THAT(run.out, HasSubstr("servers: dgx003\n"));
  }
}

TEST(Whatif, WritesTheTopologyThatIsLeft) {
  const std::string left = ScratchFolder() + "/left.topo";
  ASSERT_EQ(Whatif({"--switch", "spine2", "--cable", "dgx001", "-o", left}).exit_code, 1);
  EXPECT_THAT(Slurp(left), AllOf(Not(HasSubstr("spine2")), Not(HasSubstr("dgx001"))));
  const CommandRun check = RunIbverify({"check", left, "--only", "topology.consistent"});
  EXPECT_EQ(check.exit_code, 0);
  EXPECT_THAT(check.out, HasSubstr("4 switches, 5 CA ports, 8 links"));
}

TEST(Whatif, RefusesWhatNamesNoLoss) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"--switch", "spine9"}, "--switch spine9: "},
      {{"--switch", "spine[2-"}, "a range is written like"},
      {{"--switch", ","}, "it names no switch"},
      {{"--switch", "dgx001"}, "is not a switch"},
      {{"--cable", "leaf-1"}, "name one of its ports"},
      {{"--cable", "leaf-1:99"}, "leaf-1 has no port 99"},
      {{"-o", ScratchFolder() + "/left.topo"}, "-o needs a loss"}};
  for (const auto& [words, message] : cases) {
    const CommandRun run = Whatif(words);
    EXPECT_EQ(run.exit_code, 2) << message;
    EXPECT_THAT(run.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace ibverify
