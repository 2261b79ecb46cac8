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

TEST(Levels, TellATreeFromATorus) {
  const auto is_tree = [](const Topology& topology) {
    return Levels(SwitchGraph(topology)).is_tree();
  };
  EXPECT_TRUE(is_tree(Pgft({{2, 4}, {1, 2}})));
  EXPECT_TRUE(is_tree(Pgft({{2}, {1}})));
  EXPECT_FALSE(is_tree(Torus({3, 3}, 1)));
}

}  // namespace
}  // namespace ibverify
