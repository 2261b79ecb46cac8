#include "verify/forwarding/levels.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "src/fabric/generate/shapes.h"
#include "src/fabric/generate/wiring.h"

namespace ibverify {
namespace {

using testing::ElementsAre;

std::vector<unsigned> LevelsOf(const Topology& topology) {
  const Levels levels{SwitchGraph(topology)};
  std::vector<unsigned> all;
  for (NodeId at = 0; at < topology.switch_count(); ++at) all.push_back(levels.Of(at));
  return all;
}

// The last two switches are spines, each cabled to all the others.
Topology TwoSpinesWith(const std::vector<unsigned>& hosts) {
  Wiring wiring;
  for (size_t at = 0; at < hosts.size(); ++at) wiring.AddSwitch("S" + std::to_string(at));
  for (unsigned at = 0; at < hosts.size(); ++at) {
    for (unsigned n = 0; n < hosts[at]; ++n) wiring.Connect(at, wiring.AddHost());
    if (at + 2 >= hosts.size()) continue;
    for (const unsigned spine : {1, 2}) wiring.Connect(at, hosts.size() - spine);
  }
  return wiring.Build();
}

TEST(Levels, CountFromTheLeaves) {
  EXPECT_THAT(LevelsOf(Pgft({{2, 2, 2}, {1, 1, 1}})), ElementsAre(0, 0, 0, 0, 1, 1, 2));
}

TEST(Levels, ASpineWithHostsIsNoLeaf) {
  EXPECT_THAT(LevelsOf(TwoSpinesWith({4, 4, 1, 0})), ElementsAre(0, 0, 1, 1));
  EXPECT_THAT(LevelsOf(TwoSpinesWith({4, 4, 3, 3})), ElementsAre(0, 0, 1, 1));
}

TEST(Levels, ALeafWithFewHostsOrNoneIsALeaf) {
  EXPECT_THAT(LevelsOf(TwoSpinesWith({9, 9, 1, 3, 3})), ElementsAre(0, 0, 0, 1, 1));
  EXPECT_THAT(LevelsOf(TwoSpinesWith({9, 9, 0, 0, 0})), ElementsAre(0, 0, 0, 1, 1));
}

TEST(Levels, ASwitchWithHostsIsALeafUnlessOneNeighbourHasOverTwiceAsManyOrTwoHaveMore) {
  EXPECT_THAT(LevelsOf(TwoSpinesWith({4, 2, 0})), ElementsAre(0, 0, 1));
  EXPECT_THAT(LevelsOf(TwoSpinesWith({5, 2, 0})), ElementsAre(0, 1, 1));
  EXPECT_THAT(LevelsOf(TwoSpinesWith({4, 3, 3, 0})), ElementsAre(0, 0, 0, 1));
}

TEST(Levels, ASwitchWithoutHostsIsALeafOnlyIfALeafWithHostsHasAllItsNeighbours) {
  // Leaf 0 is under spines 1 and 2, and leaf 3 under spine 4.
  const auto level_under = [](std::initializer_list<unsigned> neighbours) {
    Wiring wiring;
    for (int n = 0; n < 6; ++n) wiring.AddSwitch("S" + std::to_string(n));
    for (const auto& [leaf, spine] : {std::pair(0, 1), {0, 2}, {3, 4}}) {
      wiring.Connect(leaf, spine);
      wiring.Connect(leaf, wiring.AddHost());
    }
    for (const unsigned neighbour : neighbours) wiring.Connect(5, neighbour);
    return LevelsOf(wiring.Build()).back();
  };
  EXPECT_EQ(level_under({1, 2}), 0);
  EXPECT_EQ(level_under({1, 1}), 2);
  EXPECT_EQ(level_under({1, 4}), 2);
}

TEST(Levels, ASpineWithAHostMakesNoLeafOfTheRoot) {
  Wiring wiring;
  for (int n = 0; n < 5; ++n) wiring.AddSwitch("S" + std::to_string(n));
  for (const int at : {0, 0, 0, 1}) wiring.Connect(at, wiring.AddHost());
  for (const auto& [a, b] : {std::pair(0, 1), {1, 2}, {1, 3}, {2, 4}, {3, 4}}) wiring.Connect(a, b);
  EXPECT_THAT(LevelsOf(wiring.Build()), ElementsAre(0, 1, 2, 2, 3));
}

TEST(Levels, TellATreeFromATorus) {
  const auto is_tree = [](const Topology& topology) {
    return Levels(SwitchGraph(topology)).is_tree();
  };
  EXPECT_TRUE(is_tree(Pgft({{2, 4}, {1, 2}})));
  EXPECT_TRUE(is_tree(Pgft({{2}, {1}})));
  EXPECT_FALSE(is_tree(Torus({3, 3}, 1)));
  const auto column = [](unsigned levels) {
    Wiring wiring;
    for (unsigned at = 0; at < levels; ++at) wiring.AddSwitch("S" + std::to_string(at));
    for (unsigned at = 1; at < levels; ++at) wiring.Connect(at - 1, at);
    wiring.Connect(0, wiring.AddHost());
    return wiring.Build();
  };
  EXPECT_TRUE(is_tree(column(8)));
  EXPECT_FALSE(is_tree(column(9)));
}

}  // namespace
}  // namespace ibverify
