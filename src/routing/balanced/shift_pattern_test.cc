// The bounds on the load of a tree, and the routes that meet them while it is whole.
#include "src/routing/balanced/shift_pattern.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "src/fabric/generate/failures.h"
#include "src/fabric/generate/tree_recipe.h"
#include "src/routing/balanced/uplink_plan.h"
#include "src/routing/testing.h"

namespace ibverify::routing {
namespace {

using Numbers = std::vector<int>;

TEST(LoadBounds, ShareTheUplinksOfEachLeafAndPod) {
  // A leaf's 6 hosts reach 18 over 2 cables, and a pod's 12 reach 12 over 2.
  const Ranked fabric(PgftShape{{6, 2, 2}, {1, 2, 1}});
  const PortId from_leaf = fabric.tree.up(0)[0].ports[0];
  EXPECT_EQ(fabric.bounds.fair_routes(from_leaf), 6 * 18 / 2);
  EXPECT_EQ(fabric.bounds.fair_routes(fabric.topology.port(from_leaf).peer), 6 * 18 / 2);
  EXPECT_EQ(fabric.bounds.fair_routes(fabric.tree.up(4)[0].ports[0]), 12 * 12 / 2);
  EXPECT_EQ(fabric.bounds.most_fair_routes(), 12 * 12 / 2);
  EXPECT_EQ(fabric.bounds.congestion(), 6);
  EXPECT_FALSE(fabric.bounds.weighs());
}

TEST(LoadBounds, RoundCongestionUp) {
  EXPECT_EQ(Ranked(PgftShape{{4, 3}, {1, 3}}).bounds.congestion(), 2);
  EXPECT_EQ(Ranked(PgftShape{{4, 3}, {1, 4}}).bounds.congestion(), 1);
  // Only two hosts are outside the first leaf.
  EXPECT_EQ(Ranked(TwoLevels(2, {9, 2, 0})).bounds.congestion(), 2);
}

TEST(LoadBounds, CountAHostAboveTheLeavesAsOutsideAndOneInAnotherPartNotAtAll) {
  const Ranked fabric(Cabled({4, 4, 4, 1, 5}, {{0, 3}, {1, 3}, {2, 3}}));
  EXPECT_EQ(fabric.bounds.fair_routes(fabric.topology.PortOf(0, 5)), 4 * 9);
}

// Its first leaf has 8 hosts, which reach 24 others over ports 9 to 12.
Ranked WithOneUplinkAt(LinkRate rate) {
  const Topology whole = AssignLids(Pgft({{8, 4}, {1, 4}}));
  return Ranked(WithRate(whole, whole.PortOf(0, 9), rate));
}

TEST(LoadBounds, ShareByRate) {
  // The rates are as 1, 4, 4 and 4, and their mean is 3.25.
  const Ranked fabric = WithOneUplinkAt({1, Speed::kQdr});
  const PortId slow = fabric.topology.PortOf(0, 9), back = fabric.topology.port(slow).peer;
  EXPECT_EQ(fabric.bounds.fair_routes(slow), 8 * 24 / 13);
  EXPECT_EQ(fabric.bounds.fair_routes(slow + 1), 8 * 24 * 4 / 13);
  EXPECT_EQ(fabric.bounds.congestion(), 3);
  EXPECT_EQ(fabric.bounds.weight(slow), LoadBounds::kUnitWeight * 3.25);
  EXPECT_EQ(fabric.bounds.weight(back), LoadBounds::kUnitWeight * 3.25);
  EXPECT_EQ(fabric.bounds.weight(slow + 1), LoadBounds::kUnitWeight * 3.25 / 4);
  EXPECT_EQ(fabric.bounds.weight(fabric.topology.PortOf(1, 9)), LoadBounds::kUnitWeight);
  EXPECT_TRUE(std::ranges::is_permutation(fabric.bounds.slow_links(), std::vector{slow, back}));
}

TEST(LoadBounds, ShareEquallyIfARateIsUnknown) {
  const Ranked fabric = WithOneUplinkAt({});
  EXPECT_EQ(fabric.bounds.fair_routes(fabric.topology.PortOf(0, 9)), 8 * 24 / 4);
  EXPECT_FALSE(fabric.bounds.weighs());
}

TEST(LoadBounds, CallALinkSlowIfItIsOverATenthBelowTheMean) {
  // With one of 9 uplinks at twice the rate, the others are at 9/10 of the mean.
  const auto slow_links = [](unsigned uplinks) {
    const Topology whole = AssignLids(Pgft({{2, 3}, {1, uplinks}}));
    return Ranked(WithRate(whole, whole.PortOf(0, 3), {8, Speed::kQdr})).bounds.slow_links().size();
  };
  EXPECT_EQ(slow_links(9), 0);
  EXPECT_EQ(slow_links(8), 2 * 7);
}

// The ports of a switch's planned uplinks, with 0 for one that has no cable.
Numbers PlannedPorts(const Ranked& fabric, NodeId at) {
  Numbers ports;
  for (const UplinkPlan plan(fabric.tree, fabric.order); const auto uplink : plan.of(at)) {
    ports.push_back(uplink.port == kNoRoute ? 0 : uplink.port);
  }
  return ports;
}

TEST(UplinkPlan, LeavesTheHostsThatDoNotDivideEvenlyWithoutACable) {
  const auto ports = [](unsigned hosts) { return PlannedPorts(Ranked({{hosts, 3}, {1, 2}}), 0); };
  EXPECT_EQ(ports(1), (Numbers{2, 3}));
  EXPECT_EQ(ports(4), (Numbers{5, 6}));
  EXPECT_EQ(ports(5), (Numbers{6, 7, 6, 7, 0}));
  // Of a pod's 6 hosts, 3 come through each of its 2 switches, which have 2 uplinks.
  EXPECT_EQ(PlannedPorts(Ranked({{2, 3, 2}, {1, 2, 2}}), 6), (Numbers{4, 5, 0}));
  // Of a pod's 5 hosts, as many as 3 do.
  EXPECT_EQ(PlannedPorts(Ranked({{1, 5, 2}, {1, 2, 2}}), 10), (Numbers{6, 7, 0}));
}

TEST(UplinkPlan, TakesACableToEachParentBeforeASecond) {
  EXPECT_EQ(PlannedPorts(Ranked({{4, 3}, {1, 2}, {1, 2}}), 0), (Numbers{5, 7, 6, 8}));
}

TEST(UplinkPlan, LeavesOutACableThatFewSwitchesHave) {
  EXPECT_EQ(PlannedPorts(Ranked(TwoLevels(3, {2, 2, 2, 0, 0}, {{0, 3}})), 0), (Numbers{3, 4}));
}

TEST(UplinkPlan, KeepsThePlaceOfAFailedCable) {
  for (const PgftShape& shape :
       {PgftShape{{4, 3}, {1, 2}, {1, 2}}, PgftShape{{3, 3, 3}, {1, 3, 3}}}) {
    const Ranked whole(shape);
    for (const PortId cable : SwitchCables(whole.topology)) {
      const Ranked cut(whole.topology.Unplugged({&cable, 1}));
      const Port& port = whole.topology.port(cable);
      Numbers expected = PlannedPorts(whole, port.node);
      std::ranges::replace(expected, port.number, 0);
      const Numbers planned = PlannedPorts(cut, port.node);
      // The one that is left of two parallel cables comes first.
      EXPECT_TRUE(shape.parallel.empty() ? planned == expected
                                         : std::ranges::is_permutation(planned, expected));
    }
  }
}

TEST(UplinkPlan, RepeatsOnceEachWayToTheTopIsUsed) {
  const auto cycle = [](const PgftShape& shape) {
    const Ranked fabric(shape);
    return UplinkPlan(fabric.tree, fabric.order).cycle();
  };
  EXPECT_EQ(cycle({{3, 4}, {1, 3}}), 3);
  EXPECT_EQ(cycle({{3, 2, 4}, {1, 3, 2}}), 6);
  EXPECT_EQ(cycle({{4, 2, 3}, {1, 2, 4}, {1, 2, 1}}), 8);
  EXPECT_EQ(cycle({{2, 2, 2, 2}, {1, 2, 2, 2}}), 8);
  // The hosts do not use up the ways.
  EXPECT_EQ(cycle({{2, 2, 2}, {1, 2, 4}}), 2);
}

TEST(ShiftPattern, HasOnlyEntriesOnUpDownPathsAndSaysIfAFlowMeetsAGap) {
  ForEachSmallTree([](const Ranked& fabric, Random&) {
    const ShiftPattern pattern = LayShiftPattern(fabric.flows);
    ASSERT_EQ(StrayEntries(fabric.flows, pattern.routes), 0);
    EXPECT_TRUE(pattern.has_gaps || BrokenFlows(fabric.flows, pattern.routes) == 0);
    for (const PortId link : fabric.bounds.slow_links()) {
      const Port& slow = fabric.topology.port(link);
      EXPECT_EQ(std::ranges::count(pattern.routes[slow.node], slow.number), 0);
    }
  });
}

TEST(ShiftPattern, MeetsBothBoundsOnAWholeTree) {
  for (const PgftShape& shape : std::vector<PgftShape>{{{6, 5}, {1, 3}},
                                                       {{4, 3}, {1, 2}, {1, 2}},
                                                       {{3, 2, 4}, {1, 3, 2}},
                                                       {{4, 4, 3}, {1, 2, 2}},
                                                       {{4, 2, 3}, {1, 2, 4}, {1, 2, 1}},
                                                       {{2, 4, 3}, {1, 2, 2}, {1, 1, 2}},
                                                       {{2, 2, 2, 3}, {1, 2, 2, 2}}}) {
    const Ranked fabric(Build({.shape = shape, .scrambled = true}));
    SCOPED_TRACE(fmt::format("{} hosts", fabric.topology.hosts().size()));
    const ShiftPattern pattern = LayShiftPattern(fabric.flows);
    EXPECT_EQ(BrokenFlows(fabric.flows, pattern.routes), 0);
    EXPECT_EQ(pattern.has_gaps, !shape.parallel.empty());
    EXPECT_EQ(WorstShift(fabric.flows, pattern.routes), fabric.bounds.congestion());
    for (PortId link = 0; const uint32_t routes : RoutesOnLinks(fabric.flows, pattern.routes)) {
      EXPECT_EQ(routes, fabric.bounds.fair_routes(link++));
    }
  }
}

TEST(ShiftPattern, LosesOnlyTheFlowsOfAFailedCable) {
  for (const PgftShape& shape : {PgftShape{{4, 4}, {1, 4}}, PgftShape{{3, 3, 3}, {1, 3, 3}}}) {
    const Ranked whole(shape);
    const std::vector<WalkedFlow> before =
        WalkFlows(whole.flows, LayShiftPattern(whole.flows).routes);
    for (const PortId cable : SwitchCables(whole.topology)) {
      const Ranked cut(whole.topology.Unplugged({&cable, 1}));
      const ShiftPattern pattern = LayShiftPattern(cut.flows);
      EXPECT_TRUE(pattern.has_gaps);
      for (size_t i = 0; const WalkedFlow& flow : WalkFlows(cut.flows, pattern.routes)) {
        const std::vector<PortId>& links = before.at(i++).links;
        const bool crossed = std::ranges::count(links, cable) +
                                 std::ranges::count(links, whole.topology.port(cable).peer) >
                             0;
        ASSERT_EQ(flow.arrives, !crossed);
        ASSERT_TRUE(crossed || flow.links == links);
      }
    }
  }
}

TEST(ShiftPattern, IsWholeDespiteSwitchesThatCarryNothing) {
  // An empty leaf, and a switch behind a leaf.
  for (const Topology& topology :
       {TwoLevels(4, {2, 0, 2, 2, 0, 0}),
        Cabled({2, 2, 2, 0, 0, 0}, {{0, 3}, {0, 4}, {1, 3}, {1, 4}, {2, 3}, {2, 4}, {5, 0}})}) {
    const Ranked fabric(topology);
    const ShiftPattern pattern = LayShiftPattern(fabric.flows);
    EXPECT_EQ(BrokenFlows(fabric.flows, pattern.routes), 0);
    EXPECT_EQ(WorstShift(fabric.flows, pattern.routes), 1);
  }
}

TEST(SpreadDownwardGaps, TakesParallelCablesInTurn) {
  const Ranked fabric(PgftShape{{4, 2}, {1, 1}, {1, 2}});
  SlotRoutes routes(3, 8, kNoRoute);
  routes[2][0] = 2;
  SpreadDownwardGaps(fabric.flows, routes);
  EXPECT_EQ(Numbers(routes[2].begin(), routes[2].end()), (Numbers{2, 1, 2, 1, 4, 3, 4, 3}));
  EXPECT_EQ(std::ranges::count(routes[0], kNoRoute), 8);
}

}  // namespace
}  // namespace ibverify::routing
