// Which entries change after a failure or a repair, on small trees and as on large ones.
#include "src/routing/previous/reroute.h"

#include <gtest/gtest.h>

#include "src/fabric/generate/damage.h"
#include "src/fabric/generate/failures.h"
#include "src/routing/balanced/shift_pattern.h"
#include "src/routing/testing.h"

namespace ibverify::routing {
namespace {

// The parameter says whether the tree is treated as a large one.
class Rerouting : public testing::TestWithParam<bool> {
 protected:
  const Flows& FlowsOf(const Ranked& fabric) const {
    return GetParam() ? fabric.many_flows : fabric.flows;
  }
  SlotRoutes Fresh(const Ranked& fabric) const {
    return WithoutGaps(fabric.flows, RouteByShifts(FlowsOf(fabric)));
  }
  // Both states have the same hosts in the same slots.
  SlotRoutes Rerouted(const Ranked& then, const SlotRoutes& routes, const Ranked& now,
                      const std::function<SlotRoutes()>& afresh = {}) const {
    std::vector<Lid> lids;
    for (const PortId host : now.order.slots) lids.push_back(now.topology.port(host).lid);
    Fabric earlier{.topology = then.topology,
                   .unicast = UnicastTables(then.tree.size(), then.topology.top_lid())};
    for (NodeId at = 0; at < then.tree.size(); ++at) {
      LidColumns(lids).Write(routes[at], earlier.unicast->row(at));
    }
    SlotRoutes rerouted = Reroute(FlowsOf(now), Previous(earlier, now.topology), lids, afresh);
    EXPECT_EQ(StrayEntries(now.flows, rerouted), 0);
    return WithoutGaps(now.flows, std::move(rerouted));
  }

  // Each failure is also among those of a larger `count`.
  static Ranked Failed(const Ranked& whole, size_t count, uint64_t seed) {
    return Ranked(FailCables(whole.topology, count, seed));
  }
  // The changes to entries that are still on a shortest up/down path.
  static size_t Unforced(const Ranked& now, const SlotRoutes& before, const SlotRoutes& after) {
    return ChangedEntries(now.flows, before, after) - StrayEntries(now.flows, before);
  }

  // A leaf has its hosts on ports 1 to 6, and its uplinks on 7 to 12.
  const Ranked two_levels{PgftShape{{6, 14}, {1, 6}}};
  const Ranked three_levels{PgftShape{{4, 4, 9}, {1, 4, 4}}};
};

INSTANTIATE_TEST_SUITE_P(, Rerouting, testing::Bool(),
                         [](const auto& info) { return info.param ? "Large" : "Small"; });

TEST_P(Rerouting, ChangesOnlyWhatItMustAsCablesFailOneByOne) {
  for (const Ranked* whole : {&two_levels, &three_levels}) {
    for (const uint64_t seed : {1, 2, 3}) {
      SlotRoutes before = Fresh(*whole);
      for (const size_t count : {1, 2}) {
        const Ranked now = Failed(*whole, count, seed);
        SlotRoutes after = Rerouted(Failed(*whole, count - 1, seed), before, now);
        EXPECT_EQ(Unforced(now, before, after), 0) << count << " cables, seed " << seed;
        EXPECT_EQ(WorstShift(now.flows, after), 2);
        EXPECT_EQ(ChangedEntries(now.flows, after, Rerouted(now, after, now)), 0);
        before = std::move(after);
      }
    }
  }
}

TEST_P(Rerouting, KeepsOtherRoutesThatAreAsGoodAsItsOwn) {
  const Ranked& whole = two_levels;
  const SlotRoutes other = LayShiftPattern({whole.paths, whole.order, whole.bounds, 1}).routes;
  EXPECT_EQ(ChangedEntries(whole.flows, other, Rerouted(whole, other, whole)), 0);
  const Ranked cut = Failed(whole, 1, 1);
  const SlotRoutes after = Rerouted(whole, other, cut);
  EXPECT_EQ(Unforced(cut, other, after), 0);
  EXPECT_EQ(WorstShift(cut.flows, after), 2);
}

TEST_P(Rerouting, GivesFreshRoutesWhenARepairMakesTheTreeWhole) {
  const Ranked parallel(PgftShape{{4, 4}, {1, 2}, {1, 2}});
  for (const Ranked* whole : {&three_levels, &parallel}) {
    const Ranked cut = Failed(*whole, 2, 1);
    EXPECT_EQ(ChangedEntries(whole->flows, Fresh(*whole), Rerouted(cut, Fresh(cut), *whole)), 0);
    Random random(1);
    const SlotRoutes engines = RandomRoutes(whole->flows, random, 0);
    const SlotRoutes after = Rerouted(cut, Fresh(cut), *whole, [&] { return SlotRoutes(engines); });
    EXPECT_EQ(ChangedEntries(whole->flows, engines, after), 0);
  }
}

TEST_P(Rerouting, MovesOnlyTheFlowsThatARepairedCableTakes) {
  for (const Ranked* whole : {&two_levels, &three_levels}) {
    for (const uint64_t seed : {1, 2, 3}) {
      const Ranked then = Failed(*whole, 2, seed), now = Failed(*whole, 1, seed);
      const PortId up = Random(seed).Sample(SwitchCables(whole->topology), 2).back();
      const PortId down = whole->topology.port(up).peer;
      const SlotRoutes before = Fresh(then), after = Rerouted(then, before, now);
      const std::vector<uint32_t> routes = RoutesOnLinks(now.flows, after);
      const std::vector<uint32_t> usual = RoutesOnLinks(whole->flows, Fresh(*whole));
      EXPECT_GE(std::min(routes[up], routes[down]), 0.85 * usual[up]);
      std::vector<uint8_t> taken(now.flows.slots());
      const std::vector<WalkedFlow> was = WalkFlows(now.flows, before);
      const std::vector<WalkedFlow> is = WalkFlows(now.flows, after);
      for (const WalkedFlow& flow : is) {
        for (const PortId link : flow.links) taken[flow.slot] |= link == up || link == down;
      }
      for (size_t i = 0; i < is.size(); ++i) {
        ASSERT_TRUE(taken[is[i].slot] != 0 || is[i].links == was[i].links) << "seed " << seed;
      }
    }
  }
}

TEST_P(Rerouting, RelievesALinkThatHasBecomeSlowerThanTheOthers) {
  for (const Ranked* whole : {&two_levels, &three_levels}) {
    for (const uint64_t seed : {1, 2, 3}) {
      const Ranked slowed(Damaged(whole->topology, {.half_rate_cables = size_t{2}, .seed = seed}));
      const SlotRoutes after = Rerouted(*whole, Fresh(*whole), slowed);
      EXPECT_LE(BusiestOverBound(slowed.flows, after), 1.15) << "seed " << seed;
    }
  }
}

TEST_P(Rerouting, MovesFewEntriesWhenALinkOfADamagedTreeSlowsDown) {
  size_t changed = 0, on_slow_links = 0;
  for (uint64_t seed = 0; seed < 8; ++seed) {
    const Ranked then = Failed(three_levels, seed % 2 * 8, seed);
    const Ranked now(Damaged(then.topology, {.half_rate_cables = size_t{2}, .seed = seed}));
    const SlotRoutes before = Fresh(then), after = Rerouted(then, before, now);
    EXPECT_LE(WorstShift(now.flows, after), WorstShift(now.flows, Fresh(now)) + 1);
    changed += ChangedEntries(now.flows, before, after);
    const std::vector<uint32_t> routes = RoutesOnLinks(now.flows, before);
    for (const PortId link : now.bounds.slow_links())
      on_slow_links += routes[link] / then.tree.hosts(0).size();
  }
  // Fewer than half of those flows must move, and each changes an entry or two.
  EXPECT_LE(changed, 0.8 * on_slow_links);
}

TEST_P(Rerouting, ChangesNothingWhenAllLinksSlowDownAlike) {
  const Ranked cut = Failed(two_levels, 2, 1);
  const Ranked slowed(Damaged(cut.topology, {.half_rate_cables = Damage::Percent{100}}));
  const SlotRoutes before = Rerouted(
      two_levels,
      LayShiftPattern({two_levels.paths, two_levels.order, two_levels.bounds, 1}).routes, cut);
  EXPECT_EQ(ChangedEntries(cut.flows, before, Rerouted(cut, before, slowed)), 0);
}

// The last leaf sends `count` of the first leaf's hosts up one cable.
SlotRoutes Crowded(SlotRoutes routes, uint32_t count) {
  for (uint32_t slot = 1; slot < count; ++slot) routes[13][slot] = routes[13][0];
  return routes;
}

TEST_P(Rerouting, LeavesNoCongestionOnAWholeTree) {
  const SlotRoutes after = Rerouted(two_levels, Crowded(Fresh(two_levels), 2), two_levels);
  EXPECT_EQ(WorstShift(two_levels.flows, after), 1);
}

TEST_P(Rerouting, MovesJustEnoughFlowsToBringADamagedTreeDownToItsBound) {
  // A large tree may stay one above it.
  const uint32_t accepted = GetParam() ? 3 : 2;
  const Ranked cut(two_levels.topology.Unplugged(std::vector{two_levels.topology.PortOf(5, 12)}));
  for (const uint32_t count : {2, 3, 5}) {
    // Fresh routes would undo these harmless swaps.
    SlotRoutes before = Crowded(Fresh(cut), count);
    for (NodeId leaf = 2; leaf < 5; ++leaf) std::swap(before[leaf][7], before[leaf][8]);
    const SlotRoutes after = Rerouted(cut, before, cut);
    const uint32_t expected = count <= accepted ? count : 2;
    EXPECT_EQ(WorstShift(cut.flows, after), expected);
    EXPECT_EQ(ChangedEntries(cut.flows, before, after), count - expected);
  }
}

TEST_P(Rerouting, AcceptsAsMuchCongestionAsTheEnginesFreshRoutesHave) {
  const auto afresh = [&] { return Crowded(Fresh(two_levels), 4); };
  SlotRoutes before = afresh();
  std::swap(before[2][7], before[2][8]);
  EXPECT_EQ(
      ChangedEntries(two_levels.flows, before, Rerouted(two_levels, before, two_levels, afresh)),
      0);
}

TEST_P(Rerouting, MovesFewOtherEntriesToStayLevelWithFreshRoutesAsManyCablesFail) {
  size_t forced = 0, unforced = 0, worse = 0;
  for (uint64_t seed = 0; seed < 12; ++seed) {
    const Ranked then = Failed(three_levels, seed % 3 * 4, seed),
                 now = Failed(three_levels, 16, seed);
    const SlotRoutes before = Fresh(then), after = Rerouted(then, before, now);
    const uint32_t fresh = WorstShift(now.flows, Fresh(now));
    const uint32_t congestion = WorstShift(now.flows, after);
    EXPECT_LE(congestion, fresh + 1);
    worse += congestion > fresh;
    forced += StrayEntries(now.flows, before);
    unforced += Unforced(now, before, after);
  }
  EXPECT_LE(worse, 2);
  EXPECT_LE(unforced, forced / 400);
}

TEST_P(Rerouting, EndsWithinOneOfFreshRoutesWhateverItStartsFrom) {
  for (const Ranked* whole : {&two_levels, &three_levels}) {
    const Ranked cut = Failed(*whole, 3, 1);
    const uint32_t fresh = WorstShift(cut.flows, Fresh(cut));
    Random random(1);
    const SlotRoutes gaps(cut.tree.size(), cut.flows.slots(), kNoRoute);
    for (const SlotRoutes& before :
         {RandomRoutes(cut.flows, random, 0), WithoutGaps(cut.flows, gaps), gaps}) {
      EXPECT_LE(WorstShift(cut.flows, Rerouted(cut, before, cut)), fresh + 1);
    }
  }
}

}  // namespace
}  // namespace ibverify::routing
