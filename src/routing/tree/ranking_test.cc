// Which switches are leaves, and which fabrics are no tree.
#include "src/routing/tree/ranking.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "src/fabric/generate/tree_recipe.h"
#include "src/fabric/input_error.h"
#include "src/routing/testing.h"

namespace ibverify::routing {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<int> Levels(const Topology& topology, const std::vector<NodeId>& roots = {}) {
  return RankSwitches(SwitchGraph(topology), roots);
}

std::string Refusal(const Topology& topology, const std::vector<NodeId>& roots = {}) {
  try {
    Levels(topology, roots);
    return "";
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST(Ranking, GoesByTheCablingAndNotByTheHosts) {
  EXPECT_THAT(Levels(Pgft(kThreeLevels)), ElementsAre(0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2));
  EXPECT_THAT(Levels(TwoLevels(4, {3, 3, 3, 0, 0, 0})), ElementsAre(0, 0, 0, 0, 1, 1));
  EXPECT_THAT(Levels(TwoLevels(4, {1, 1, 4, 4, 2, 0})), ElementsAre(0, 0, 0, 0, 1, 1));
  EXPECT_THAT(Levels(Cabled({2}, {})), ElementsAre(0));
}

TEST(Ranking, KeepsATopSwitchWithSeveralHostsAtTheTop) {
  const Topology regular = Pgft(kThreeLevels);
  EXPECT_EQ(Levels(Cabled({4, 4, 4, 4, 0, 0, 0, 0, 2, 0, 0, 0}, CablesOf(regular))),
            Levels(regular));
}

TEST(Ranking, TakesEachPartOfASplitFabricOnItsOwn) {
  EXPECT_THAT(Levels(Cabled({2, 2, 0, 0, 1, 1}, {{0, 2}, {1, 2}, {4, 3}, {5, 3}})),
              ElementsAre(0, 0, 1, 1, 0, 0));
  EXPECT_THAT(Levels(Cabled({2, 2, 0, 0, 1, 1}, {{0, 2}, {1, 2}, {4, 3}, {5, 3}}), {2}),
              ElementsAre(0, 0, 1, 1, 0, 0));
}

TEST(Ranking, HangsTheRestFromTheRoots) {
  EXPECT_THAT(Levels(TwoLevels(2, {1, 1, 0, 0}), {0}), ElementsAre(2, 0, 1, 1));
}

TEST(Ranking, TakesAChainOfSwitchesWithHostsButNoRing) {
  EXPECT_EQ(Refusal(Cabled({1, 1, 1, 1}, {{0, 1}, {1, 2}, {2, 3}})), "");
  EXPECT_THAT(Refusal(Ring(4)), HasSubstr("leaves 2 of 4 hosts above the leaves"));
  EXPECT_EQ(Refusal(Ring(4), {0}), "");
}

TEST(Ranking, RefusesTwoHostsInFiveAboveTheLeaves) {
  EXPECT_THAT(Refusal(TwoLevels(3, {2, 2, 2, 2, 2})), HasSubstr("leaves 4 of 10 hosts above"));
  EXPECT_EQ(Refusal(TwoLevels(3, {3, 2, 2, 2, 2})), "");
}

TEST(Ranking, RefusesCablesWithinALevelThatAreNeededOrOverAQuarter) {
  const std::vector<int> hosts{2, 2, 2, 0, 0, 0, 0};
  const std::vector<NodeId> tops{3, 4, 5, 6};
  const Cables four{{3, 4}, {4, 5}, {5, 6}, {3, 5}};
  Cables five = four;
  five.emplace_back(3, 6);
  EXPECT_EQ(Refusal(TwoLevels(3, hosts, four), tops), "");
  EXPECT_THAT(Refusal(TwoLevels(3, hosts, five), tops), HasSubstr("cables within a level"));
  EXPECT_THAT(Refusal(Cabled({1, 1, 1, 1, 0, 0}, {{0, 4}, {1, 4}, {2, 5}, {3, 5}, {4, 5}}), {4, 5}),
              HasSubstr("from S4 port 3 to S5 port 3"));
}

TEST(Ranking, TakesEightLevels) {
  // Switch n is above 2n + 1 and 2n + 2.
  const auto of_height = [](int levels) {
    std::vector<int> hosts((1 << levels) - 1);
    std::fill(hosts.begin() + hosts.size() / 2, hosts.end(), 2);
    Cables cables;
    for (int child = 1; child < std::ssize(hosts); ++child)
      cables.emplace_back(child, (child - 1) / 2);
    return Cabled(hosts, cables);
  };
  EXPECT_EQ(Refusal(of_height(8)), "");
  EXPECT_THAT(Refusal(of_height(9)), HasSubstr("it has 9 levels"));
}

TEST(Ranking, RefusesAChainLongerThanAPathCanHold) {
  const auto of_height = [](int switches) {
    std::vector<int> hosts(switches);
    hosts[0] = 2;
    Cables cables;
    for (int at = 1; at < switches; ++at) cables.emplace_back(at - 1, at);
    return Cabled(hosts, cables);
  };
  EXPECT_EQ(Refusal(of_height(kMaxHeight)), "");
  EXPECT_THAT(Refusal(of_height(kMaxHeight + 1)), HasSubstr("it has 33 levels"));
}

TEST(Ranking, TakesFourTimesTheSwitchesOfTheLargestTree) {
  EXPECT_EQ(Refusal(Cabled(std::vector(16'384, 0), {})), "");
  EXPECT_THAT(Refusal(Cabled(std::vector(16'385, 0), {})), HasSubstr("up to 16384 switches"));
}

TEST(Ranking, RefusesAFabricWithoutASwitch) {
  EXPECT_THAT(Refusal(Cabled({}, {})), HasSubstr("it has no switch"));
}

TEST(Ranking, RefusesToriAndDragonflies) {
  for (const Topology& fabric :
       {Ring(5, 2), Ring(7), Torus({3, 3}), Torus({4, 4}, 2), Torus({3, 4, 5}), Dragonfly(4, 2)}) {
    EXPECT_THAT(Refusal(fabric), HasSubstr("no fat tree")) << fabric.switch_count() << " switches";
  }
}

TEST(Ranking, NamesTwoSwitchesWithHostsThatAreCabledTogether) {
  EXPECT_THAT(Refusal(TwoLevels(4, {0, 2, 2, 2, 2, 2})), HasSubstr("such as S4 and S1"));
}

TEST(Ranking, HangsASwitchThatJoinsNothingNewBelowTheRest) {
  // S4 is behind a leaf, and S5 behind a spine.
  EXPECT_THAT(Levels(Cabled({2, 2, 0, 0, 0, 0}, {{0, 2}, {0, 3}, {1, 2}, {1, 3}, {4, 0}, {5, 2}})),
              ElementsAre(1, 1, 2, 2, 0, 1));
}

TEST(Ranking, KeepsASwitchThatJoinsNothingItselfUnderOneThatDoes) {
  // Each pod has one leaf.
  EXPECT_THAT(Levels(Pgft({{2, 1, 3}, {1, 2, 1}})), ElementsAre(0, 0, 0, 1, 1, 1, 1, 1, 1, 2, 2));
}

TEST(Ranking, FindsTheLeavesDespiteAStrayCable) {
  EXPECT_THAT(Levels(TwoLevels(4, {2, 2, 2, 2, 1, 0, 0}, {{4, 5}})),
              ElementsAre(0, 0, 0, 0, 1, 1, 1));
  EXPECT_THAT(Levels(TwoLevels(5, {1, 1, 1, 1, 1, 0, 0, 0}, {{5, 6}})),
              ElementsAre(0, 0, 0, 0, 0, 1, 1, 1));
}

// The generator names a switch L<level>_<n>.
TEST(Ranking, FindsTheLevelsThatAnIrregularTreeWasBuiltWith) {
  for (const PgftShape& shape : std::vector<PgftShape>{{{4, 8}, {1, 4}},
                                                       {{1, 12}, {1, 4}},
                                                       {{12, 10}, {1, 5}},
                                                       {{3, 3, 4}, {1, 3, 3}},
                                                       {{6, 4, 4}, {1, 4, 3}}}) {
    for (unsigned seed = 0; seed < 12; ++seed) {
      const Topology topology = Build({.shape = shape,
                                       .seed = seed,
                                       .scrambled = true,
                                       .absent_hosts = seed % 3,
                                       .hosts_above_leaves = seed % 4,
                                       .failed_cables = seed / 4});
      std::vector<int> built;
      for (const Node& node : topology.nodes().first(topology.switch_count())) {
        built.push_back(node.description[1] - '1');
      }
      EXPECT_EQ(Levels(topology), built) << shape.down[0] << " hosts a leaf, seed " << seed;
    }
  }
}

}  // namespace
}  // namespace ibverify::routing
