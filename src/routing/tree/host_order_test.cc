// How hosts are numbered, afresh and from an earlier order.
#include "src/routing/tree/host_order.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "src/fabric/generate/tree_recipe.h"
#include "src/routing/testing.h"

namespace ibverify::routing {
namespace {

// Each run as "switch:first+size".
std::string Runs(const std::optional<HostOrder>& order) {
  std::string runs;
  for (const Run& run : order.value_or(HostOrder()).runs) {
    runs += fmt::format("{}{}:{}+{}", runs.empty() ? "" : " ", run.at, run.first, run.size);
  }
  return runs;
}

// A digit is that host of the topology, and a dot an idle slot.
std::vector<PortId> Slots(const Topology& topology, std::string_view hosts) {
  std::vector<PortId> slots;
  for (const char host : hosts) slots.push_back(host == '.' ? kNone : topology.hosts()[host - '0']);
  return slots;
}

TEST(HostOrder, HasEachSwitchsHostsInOneRunAndEachPodsLeavesTogether) {
  ForEachSmallTree([](const Ranked& fabric, Random&) {
    const HostOrder order = DenseOrder(fabric.tree);
    std::vector<PortId> hosts;
    bool above_the_leaves = false;
    for (const routing::Run& run : order.runs) {
      EXPECT_EQ(run.first, hosts.size());
      EXPECT_GT(run.size, 0);
      for (const PortId host : fabric.tree.hosts(run.at)) hosts.push_back(host);
      const bool above = fabric.tree.level(run.at) > fabric.tree.leaf_level();
      EXPECT_GE(above, std::exchange(above_the_leaves, above));
    }
    EXPECT_EQ(order.slots, hosts);
    EXPECT_TRUE(std::ranges::is_permutation(hosts, fabric.topology.hosts()));
    EXPECT_TRUE(KeepsBlocksTogether(fabric.tree, order));
  });
}

TEST(HostOrder, GoesPodByPodWhateverTheGuids) {
  // S0 and S2 are under S4, and S1 and S3 under S5.
  const Ranked fabric(
      Cabled({2, 2, 2, 2, 0, 0, 0}, {{0, 4}, {2, 4}, {1, 5}, {3, 5}, {4, 6}, {5, 6}}));
  EXPECT_EQ(Runs(DenseOrder(fabric.tree)), "0:0+2 2:2+2 1:4+2 3:6+2");
}

TEST(HostOrder, PadsOnlyAsFarAsEachEngineNeeds) {
  const Ranked uneven(TwoLevels(5, {3, 3, 1, 3, 0, 1, 0, 0}));
  EXPECT_EQ(Runs(DenseOrder(uneven.tree)), "0:0+3 1:3+3 2:6+1 3:7+3 5:10+1");
  EXPECT_EQ(Runs(PaddedOrder(uneven.tree)), "0:0+3 1:3+3 2:6+3 3:9+3 4:12+3 5:15+1");
  EXPECT_EQ(PaddedOrder(uneven.tree).slots.size(), 16);
}

TEST(HostOrder, IsEvenedToWholeRoundsOfTheUplinks) {
  const auto evened = [](const std::vector<int>& hosts, size_t slots) {
    const Ranked fabric(TwoLevels(3, hosts));
    HostOrder order = DenseOrder(fabric.tree);
    order.slots.resize(slots, kNone);
    return EvenedOrder(fabric.tree, order).slots.size();
  };
  EXPECT_EQ(evened({3, 3, 1, 0, 0, 0}, 7), 9);
  EXPECT_EQ(evened({3, 3, 2, 0, 0, 0}, 8), 9);
  EXPECT_EQ(evened({3, 3, 3, 0, 0, 0}, 9), 9);
  EXPECT_EQ(evened({3, 3, 3, 0, 0, 0}, 10), 9);
  EXPECT_EQ(evened({3, 3, 3, 0, 0, 0}, 12), 12);
}

TEST(GivenOrder, IsKeptIfItHasEachSwitchsHostsTogether) {
  const Ranked fabric(PgftShape{{2, 2}, {1, 1}});
  const auto runs_of = [&](std::string_view hosts) {
    return Runs(GivenOrder(fabric.tree, Slots(fabric.topology, hosts)));
  };
  EXPECT_EQ(runs_of(".3.201"), "1:1+3 0:4+2");
  EXPECT_EQ(runs_of("0213"), "");
  EXPECT_EQ(runs_of("0123" + std::string(28, '.')), "0:0+2 1:2+2");
  EXPECT_EQ(runs_of("0123" + std::string(29, '.')), "");
}

TEST(GivenOrder, IdlesTheSlotOfARepeatedHostOrOfAPortThatIsNone) {
  const Ranked fabric(PgftShape{{2, 2}, {1, 1}});
  std::vector<PortId> slots = Slots(fabric.topology, "01.230");
  slots[2] = fabric.topology.PortOf(1, 0);
  EXPECT_EQ(GivenOrder(fabric.tree, slots).value().slots, Slots(fabric.topology, "01.23."));
}

TEST(GivenOrder, PutsANewHostBesideItsNeighbours) {
  const Topology topology = AssignLids(Pgft({{4, 2}, {1, 1}}));
  const auto placed = [&](std::string_view earlier, std::string_view absent = "") {
    const Topology now = topology.Unplugged(Slots(topology, absent));
    const std::optional<HostOrder> order = GivenOrder(Tree(now), Slots(topology, earlier));
    std::string hosts;
    for (const PortId host : order.value_or(HostOrder()).slots) {
      const size_t index = std::ranges::find(topology.hosts(), host) - topology.hosts().begin();
      hosts += "01234567."[index];
    }
    return hosts;
  };
  EXPECT_EQ(placed("........"), "01234567");
  EXPECT_EQ(placed("012...567"), "0123.4567");
  EXPECT_EQ(placed("..1234567"), ".01234567");
  EXPECT_EQ(placed("0123......"), "01234567..");
  EXPECT_EQ(placed("......4567"), "0123..4567");
  // There are fewer idle slots than idle ports.
  EXPECT_EQ(placed("0..4567", "12"), "03.4567");
  EXPECT_EQ(placed("0123..7", "56"), "01234.7");
  // There is none.
  EXPECT_EQ(placed("0134567."), "");
  EXPECT_EQ(placed("0123456"), "");
}

TEST(GivenOrder, GivesAReturningHostItsOldSlot) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    const Topology whole = Build({.shape = {{6, 3}, {1, 3}}, .seed = seed, .scrambled = true});
    const HostOrder first = DenseOrder(Tree(whole));
    Random random(seed);
    std::vector<PortId> earlier = first.slots, expected = first.slots, absent;
    for (const routing::Run& run : first.runs) {
      const uint32_t stays = run.first + random.Below(run.size);
      for (uint32_t slot = run.first; slot < run.end(); ++slot) {
        if (slot == stays || random.Below(4) == 0) continue;
        earlier[slot] = kNone;
        if (random.Below(2) == 0) absent.push_back(std::exchange(expected[slot], kNone));
      }
    }
    const Topology now = whole.Unplugged(absent);
    EXPECT_EQ(GivenOrder(Tree(now), earlier).value().slots, expected) << "seed " << seed;
  }
}

TEST(KeepsBlocksTogether, UnlessALeafOfAnotherPodComesBetween) {
  // S0 and S1 are under S4, which has a host, and S2 and S3 under S5.
  const Ranked fabric(
      Cabled({2, 2, 2, 2, 1, 0, 0}, {{0, 4}, {1, 4}, {2, 5}, {3, 5}, {4, 6}, {5, 6}}));
  const auto together = [&](std::string_view hosts) {
    return KeepsBlocksTogether(fabric.tree,
                               GivenOrder(fabric.tree, Slots(fabric.topology, hosts)).value());
  };
  EXPECT_TRUE(together("012345678"));
  EXPECT_TRUE(together("678452301"));
  EXPECT_FALSE(together("014523678"));
}

}  // namespace
}  // namespace ibverify::routing
