// The router's parts, on trees whose answers follow from their shapes.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>
#include <set>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/failures.h"
#include "src/fabric/generate/shapes.h"
#include "src/fabric/generate/wiring.h"
#include "src/fabric/input_error.h"
#include "src/routing/balanced/balanced.h"
#include "src/routing/balanced/shift_pattern.h"
#include "src/routing/balanced/shift_sweep.h"
#include "src/routing/balanced/uplink_plan.h"
#include "src/routing/detours/turns.h"
#include "src/routing/previous/previous.h"
#include "src/routing/router.h"

namespace ibverify::routing {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;

// Switch n has hosts[n] hosts.
Topology Cabled(const std::vector<int>& hosts, const std::vector<std::pair<int, int>>& cables) {
  Wiring wiring;
  for (size_t n = 0; n < hosts.size(); ++n) wiring.AddSwitch(fmt::format("S{}", n));
  for (size_t n = 0; n < hosts.size(); ++n) {
    for (int i = 0; i < hosts[n]; ++i) wiring.Connect(n, wiring.AddHost());
  }
  for (const auto& [a, b] : cables) wiring.Connect(a, b);
  return AssignLids(wiring.Build());
}

// Each of the first `leaves` switches is cabled to each of the others, before the `stray` cables.
Topology TwoLevels(int leaves, const std::vector<int>& hosts,
                   const std::vector<std::pair<int, int>>& stray = {}) {
  std::vector<std::pair<int, int>> cables;
  for (int leaf = 0; leaf < leaves; ++leaf) {
    for (int spine = leaves; spine < std::ssize(hosts); ++spine) cables.emplace_back(leaf, spine);
  }
  cables.insert(cables.end(), stray.begin(), stray.end());
  return Cabled(hosts, cables);
}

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

struct Ranked {
  explicit Ranked(Topology given) : topology(std::move(given)) {}
  explicit Ranked(const PgftShape& shape) : Ranked(AssignLids(Pgft(shape))) {}

  ShiftPattern Pattern() const { return LayShiftPattern(flows); }
  uint32_t Mend(uint32_t limit, SlotRoutes& routes) const {
    return SweepFlows(flows, SurveyEveryFlow(flows, routes), limit, routes).congestion;
  }

  const Topology topology;
  const Tree tree{topology};
  const UpDownPaths paths{tree};
  const HostOrder order = BalancedOrder(tree);
  const LoadBounds bounds{tree};
  const Flows flows{paths, order, bounds, 0};
};

// 4 leaves, then 4 switches above them in two pods, then 4 at the top.
const PgftShape kThreeLevels{{2, 2, 2}, {1, 2, 2}};

TEST(Ranking, GoesByTheCablingAndNotByTheHosts) {
  EXPECT_THAT(Levels(Pgft(kThreeLevels)), ElementsAre(0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2));
  EXPECT_THAT(Levels(TwoLevels(4, {3, 3, 3, 0, 0, 0})), ElementsAre(0, 0, 0, 0, 1, 1));
  EXPECT_THAT(Levels(TwoLevels(4, {1, 1, 4, 4, 2, 0})), ElementsAre(0, 0, 0, 0, 1, 1));
  EXPECT_THAT(Levels(Cabled({2}, {})), ElementsAre(0));
}

TEST(Ranking, KeepsATopSwitchWithSeveralHostsAtTheTop) {
  const Topology regular = Pgft(kThreeLevels);
  std::vector<std::pair<int, int>> cables;
  for (const PortId end : SwitchCables(regular)) {
    cables.emplace_back(regular.port(end).node, regular.Neighbour(end));
  }
  EXPECT_EQ(Levels(Cabled({4, 4, 4, 4, 0, 0, 0, 0, 2, 0, 0, 0}, cables)), Levels(regular));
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
  const std::vector<std::pair<int, int>> four{{3, 4}, {4, 5}, {5, 6}, {3, 5}};
  std::vector<std::pair<int, int>> five = four;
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
    std::vector<std::pair<int, int>> cables;
    for (int child = 1; child < std::ssize(hosts); ++child)
      cables.emplace_back(child, (child - 1) / 2);
    return Cabled(hosts, cables);
  };
  EXPECT_EQ(Route(of_height(8)).levels, 8);
  EXPECT_THAT(Refusal(of_height(9)), HasSubstr("it has 9 levels"));
}

TEST(Ranking, RefusesAChainLongerThanAPathCanHold) {
  const auto of_height = [](int switches) {
    std::vector<int> hosts(switches);
    hosts[0] = 2;
    std::vector<std::pair<int, int>> cables;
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

TEST(Tree, NamesPodsAndPlanesByTheirLowestSwitch) {
  const Ranked fabric(kThreeLevels);
  std::vector<NodeId> pods, planes;
  for (NodeId at = 0; at < 8; ++at) {
    pods.push_back(fabric.tree.Block(1, at));
    planes.push_back(fabric.tree.Plane(at));
  }
  EXPECT_THAT(pods, ElementsAre(0, 0, 2, 2, 0, 0, 2, 2));
  EXPECT_THAT(planes, ElementsAre(0, 0, 0, 0, 4, 5, 4, 5));
}

TEST(Tree, LeavesACableWithinALevelOutOfEveryPath) {
  const Ranked fabric(TwoLevels(4, {2, 2, 2, 2, 0, 0}, {{0, 1}}));
  EXPECT_THAT(fabric.tree.up(0), SizeIs(2));
  EXPECT_THAT(fabric.tree.down(0), SizeIs(0));
  EXPECT_FALSE(fabric.paths.Leads(0, 5, 1));
  EXPECT_TRUE(fabric.paths.Leads(0, 4, 1));
  EXPECT_FALSE(fabric.paths.Leads(0, 99, 1));
  EXPECT_EQ(Route(fabric.topology).unused_cables, 1);
}

TEST(UpDownPaths, CountEveryCableThatLeadsThere) {
  const Ranked fabric(PgftShape{{2, 2}, {1, 2}, {1, 3}});
  EXPECT_THAT(fabric.paths.choices(0), ElementsAre(0, 6, 3, 3));
  EXPECT_THAT(fabric.paths.choices(2), ElementsAre(3, 3, 0, 0));
  EXPECT_THAT(fabric.paths.reach(0), ElementsAre(0, 5, 3, 3));
  EXPECT_THAT(fabric.paths.reach(2), ElementsAre(2, 2, 0, kOutOfReach));
  EXPECT_THAT(fabric.paths.any_port(0), ElementsAre(kNoRoute, 3, 3, 6));
}

TEST(HostOrder, PadsOnlyAsFarAsEachEngineNeeds) {
  EXPECT_THAT(Ranked(PgftShape{{4, 3}, {1, 4}}).order.slots, SizeIs(12));
  const Ranked uneven(TwoLevels(4, {3, 3, 3, 1, 1, 0, 0}));
  EXPECT_THAT(DenseOrder(uneven.tree).slots, SizeIs(11));
  EXPECT_THAT(uneven.order.slots, SizeIs(12));
  EXPECT_THAT(PaddedOrder(uneven.tree).slots, SizeIs(13));
  EXPECT_EQ(DenseOrder(uneven.tree).runs.back().at, 4);
}

TEST(HostOrder, HasTheHostsAboveTheLeavesLast) {
  const Ranked ranked(Cabled({1, 0, 4, 4, 4}, {{0, 2}, {0, 3}, {0, 4}, {1, 2}, {1, 3}, {1, 4}}));
  EXPECT_EQ(ranked.order.runs.back().at, 0);
}

TEST(HostOrder, IsKeptIfItHasEachSwitchsHostsTogether) {
  const Ranked fabric(PgftShape{{2, 2}, {1, 1}});
  const auto host = [&](int n) { return fabric.topology.hosts()[n]; };
  const auto runs_of = [&](const std::vector<PortId>& slots) {
    std::string runs;
    for (const routing::Run& run : GivenOrder(fabric.tree, slots).value_or(HostOrder()).runs) {
      runs += fmt::format("{}:{}+{} ", run.at, run.first, run.size);
    }
    return runs;
  };
  std::vector<PortId> slots{kNone, host(3), kNone, host(2), host(0), host(1)};
  EXPECT_EQ(runs_of(slots), "1:1+3 0:4+2 ");
  slots[2] = fabric.topology.PortOf(1, 0);
  slots.resize(32, kNone);
  EXPECT_EQ(runs_of(slots), "1:1+3 0:4+2 ");
  slots.push_back(kNone);
  EXPECT_EQ(runs_of(slots), "");
  EXPECT_EQ(runs_of({host(0), host(2), host(1), host(3)}), "");
  EXPECT_EQ(runs_of({host(0), host(1), host(2)}), "");
}

TEST(Flows, GoOnlyToHostsWithALidAtThatOffset) {
  const Ranked fabric(AssignLids(Pgft({{2, 2}, {1, 1}}), /*lmc=*/1));
  EXPECT_EQ(Flows(fabric.paths, fabric.order, fabric.bounds, 1).destination(3), 1);
  EXPECT_EQ(Flows(fabric.paths, fabric.order, fabric.bounds, 2).destination(3), kNone);
}

TEST(Flows, AreEachCountedOnceWhereSeveralTasksShareThem) {
  const Ranked large({{32, 100}, {1, 4}});
  const std::vector<uint32_t> routes = TakeSurvey(large.flows, large.Pattern().routes).routes;
  EXPECT_EQ(std::accumulate(routes.begin(), routes.end(), 0U), 2 * 3200 * (3200 - 32));
}

TEST(LoadBounds, ShareTheUplinksOfEachLeafAndPod) {
  // A leaf's 6 hosts reach 18 over 2 cables, and a pod's 12 reach 12 over 2.
  const Ranked fabric(PgftShape{{6, 2, 2}, {1, 2, 1}});
  const LoadBounds bounds(fabric.tree);
  const PortId from_leaf = fabric.tree.up(0)[0].ports[0];
  EXPECT_EQ(bounds.fair_routes(from_leaf), 6 * 18 / 2);
  EXPECT_EQ(bounds.fair_routes(fabric.topology.port(from_leaf).peer), 6 * 18 / 2);
  EXPECT_EQ(bounds.fair_routes(fabric.tree.up(4)[0].ports[0]), 12 * 12 / 2);
  EXPECT_EQ(bounds.congestion(), 6);
  EXPECT_EQ(LoadBounds(Ranked(PgftShape{{4, 3}, {1, 3}}).tree).congestion(), 2);
  EXPECT_EQ(LoadBounds(Ranked(PgftShape{{4, 3}, {1, 4}}).tree).congestion(), 1);
}

TEST(ShiftPattern, IsWholeOnAHealthyTree) {
  const Ranked fabric(kThreeLevels);
  const ShiftPattern pattern = fabric.Pattern();
  EXPECT_FALSE(pattern.has_gaps);
  for (NodeId at = 0; at < fabric.tree.size(); ++at) {
    for (uint32_t slot = 0; slot < 8; ++slot) {
      EXPECT_EQ(pattern.routes[at][slot] == kNoRoute, at == slot / 2) << at << " to " << slot;
    }
  }
}

TEST(ShiftPattern, LosesOnlyTheFlowsOfAFailedCable) {
  const Topology whole = AssignLids(Pgft({{4, 4}, {1, 4}}));
  const Ranked fabric(whole.Unplugged(std::vector{whole.PortOf(0, 5)}));
  ShiftPattern pattern = fabric.Pattern();
  EXPECT_TRUE(pattern.has_gaps);
  // From its leaf to one host on each of three others, and from those three to one of its own.
  EXPECT_EQ(TakeSurvey(fabric.flows, pattern.routes).broken_count, 6);
  EXPECT_EQ(fabric.Mend(kNoLimit, pattern.routes), 2);
  EXPECT_EQ(TakeSurvey(fabric.flows, pattern.routes).broken_count, 0);
}

TEST(ShiftPattern, TakesParallelCablesDownInTurn) {
  const Ranked fabric(PgftShape{{4, 2}, {1, 1}, {1, 2}});
  SlotRoutes routes(3, 8, kNoRoute);
  routes[2][0] = 2;
  SpreadDownwardGaps(fabric.flows, routes);
  EXPECT_THAT(routes[2], ElementsAre(2, 1, 2, 1, 4, 3, 4, 3));
  EXPECT_THAT(routes[0], Each(kNoRoute));
}

TEST(UplinkPlan, LeaveTheRemainderOfAnUnevenDealWithoutACable) {
  const auto ports = [](unsigned hosts) {
    const Ranked fabric(PgftShape{{hosts, 3}, {1, 2}});
    std::vector<int> uplinks;
    for (const UplinkPlan planned(fabric.tree, fabric.order);
         const UplinkPlan::Uplink uplink : planned.of(0)) {
      uplinks.push_back(uplink.port == kNoRoute ? 0 : uplink.port - hosts);
    }
    return uplinks;
  };
  EXPECT_THAT(ports(1), ElementsAre(1, 2));
  EXPECT_THAT(ports(4), ElementsAre(1, 2));
  EXPECT_THAT(ports(5), ElementsAre(1, 2, 1, 2, 0));
}

// Routes that all cross the first spine are as congested as can be.
TEST(SweepFlows, MovesOnlyFlowsOverTheLimit) {
  const Ranked fabric(PgftShape{{4, 3}, {1, 4}});
  SlotRoutes crowded(fabric.tree.size(), 12, kNoRoute);
  for (uint32_t slot = 0; slot < 12; ++slot) {
    for (NodeId at = 0; at < fabric.tree.size(); ++at) {
      crowded[at][slot] = fabric.paths.any_port(at)[slot / 4];
    }
  }
  const auto congestion_under = [&](uint32_t limit) {
    SlotRoutes routes = crowded;
    return fabric.Mend(limit, routes);
  };
  EXPECT_EQ(congestion_under(4), 4);
  EXPECT_EQ(congestion_under(3), 3);
  EXPECT_EQ(congestion_under(2), 2);
}

TEST(Turns, ArePermittedUntilOneWouldCloseACycle) {
  const Ranked fabric(PgftShape{{1, 3}, {1, 2}});
  const Tree& tree = fabric.tree;
  const auto down_from = [&](int spine, NodeId leaf) {
    return tree.groups()[tree.up(leaf)[spine].reverse];
  };
  Turns turns(tree);
  EXPECT_FALSE(turns.Permitted(down_from(0, 0), tree.up(0)[1]));
  EXPECT_TRUE(turns.Request(down_from(0, 0), tree.up(0)[1]));
  EXPECT_TRUE(turns.Permitted(down_from(0, 0), tree.up(0)[1]));
  EXPECT_TRUE(turns.InUse(3));
  EXPECT_FALSE(turns.Request(down_from(1, 1), tree.up(1)[0]));
  EXPECT_FALSE(turns.InUse(1));
  EXPECT_TRUE(turns.Request(down_from(1, 0), tree.up(0)[0]));
  EXPECT_FALSE(turns.Request(down_from(0, 2), tree.up(2)[1]));
}

TEST(Turns, AreAllRefusedOnceTheSearchIsSpent) {
  const Ranked fabric(PgftShape{{1, 3}, {1, 2}});
  const std::span<const PortGroup> up = fabric.tree.up(0);
  EXPECT_FALSE(Turns(fabric.tree, 0).Request(fabric.tree.groups()[up[0].reverse], up[1]));
}

TEST(Previous, IsMatchedByGuidWhateverTheLids) {
  const Topology whole = Pgft({{2, 2}, {1, 2}});
  const Topology cut = AssignLids(whole.Unplugged(std::vector{whole.PortOf(0, 3)}));
  const Fabric earlier{.topology = cut, .unicast = Route(cut).tables};
  const Topology now = AssignLids(whole, /*lmc=*/1);
  const Previous previous(earlier, now);
  for (const PortId host : now.hosts()) {
    const Lid lid = now.port(host).lid;
    EXPECT_EQ(previous.Get(0, Raw(lid)), earlier.unicast->Get(0, cut.port(host).lid));
    EXPECT_EQ(previous.Get(0, Raw(lid) + 1), kNoRoute);
  }
  std::vector<std::string> new_links;
  for (const PortId link : previous.new_links()) new_links.push_back(now.PortName(link));
  EXPECT_THAT(new_links, ElementsAre("L1_0 port 3", "L2_0 port 1"));
}

TEST(Route, GivesEachLidOfARangeAnotherPath) {
  const Topology topology = AssignLids(Pgft({{4, 2}, {1, 4}}), /*lmc=*/2);
  const Lid base = topology.port(topology.hosts().back()).lid;
  for (const Engine engine : {Engine::kBalanced, Engine::kFtree}) {
    const UnicastTables tables = Route(topology, {.engine = engine}).tables;
    std::set<PortNum> uplinks;
    for (unsigned offset = 0; offset < 4; ++offset) uplinks.insert(tables.Get(0, base + offset));
    EXPECT_THAT(uplinks, ElementsAre(5, 6, 7, 8));
  }
}

TEST(Route, DetoursThroughALeafWithoutRankingAgain) {
  const Topology topology = TwoLevels(4, {3, 3, 3, 3, 1, 1});
  const Routing routing = Route(topology);
  EXPECT_FALSE(routing.hung_from_a_leaf);
  EXPECT_EQ(routing.levels, 2);
  const PortNum exit = routing.tables.Get(4, topology.port(topology.hosts().back()).lid);
  EXPECT_LT(topology.Neighbour(topology.PortOf(4, exit)), 4);
}

}  // namespace
}  // namespace ibverify::routing
