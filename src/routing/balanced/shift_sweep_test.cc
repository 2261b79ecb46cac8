// How flows are counted, priced and placed on a damaged tree.
#include "src/routing/balanced/shift_sweep.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "src/fabric/generate/failures.h"
#include "src/routing/balanced/path_search.h"
#include "src/routing/balanced/shift_pattern.h"
#include "src/routing/testing.h"

namespace ibverify::routing {
namespace {

TEST(Flows, GoOnlyToHostsWithALidAtThatOffset) {
  const Ranked fabric(AssignLids(Pgft({{2, 2}, {1, 1}}), /*lmc=*/1));
  EXPECT_EQ(Flows(fabric.paths, fabric.order, fabric.bounds, 1).destination(3), 1);
  EXPECT_EQ(Flows(fabric.paths, fabric.order, fabric.bounds, 2).destination(3), kNone);
}

void ExpectASurveyToAgreeWithWalking(const Flows& flows, const SlotRoutes& routes,
                                     const SlotBits& off_pattern) {
  const Topology& topology = flows.tree().topology();
  const Survey survey = TakeSurvey(flows, routes, {&off_pattern, /*wants_used=*/true});
  std::vector<uint32_t> all(topology.switch_port_count()), on_pattern(all.size());
  SlotRoutes used(topology.switch_count(), flows.slots(), kNoRoute);
  size_t broken = 0, displaced = 0;
  for (const WalkedFlow& flow : WalkFlows(flows, routes)) {
    const bool moved = std::ranges::any_of(flow.links, [&](PortId link) {
      return off_pattern.Test(topology.port(link).node, flow.slot);
    });
    ASSERT_EQ(survey.broken.Test(flow.source.at, flow.slot), !flow.arrives);
    ASSERT_EQ(survey.broken_or_displaced.Test(flow.source.at, flow.slot), !flow.arrives || moved);
    broken += !flow.arrives;
    if (!flow.arrives) continue;
    displaced += moved;
    for (const PortId link : flow.links) {
      all[link] += flow.source.size;
      on_pattern[link] += moved ? 0 : flow.source.size;
      used[topology.port(link).node][flow.slot] = topology.port(link).number;
    }
  }
  EXPECT_EQ(survey.broken_count, broken);
  EXPECT_EQ(survey.displaced_count, displaced);
  EXPECT_EQ(survey.routes, all);
  EXPECT_EQ(survey.pattern_routes, on_pattern);
  EXPECT_EQ(ChangedEntries(flows, used, survey.used.value()), 0);
  EXPECT_EQ(ChangedEntries(flows, survey.used.value(), routes), 0);
  for (NodeId at = 0; at < topology.switch_count(); ++at) {
    for (uint32_t slot = 0; slot < flows.slots(); ++slot) {
      if (flows.destination(slot) != kNone) {
        ASSERT_EQ((*survey.used)[at][slot], used[at][slot]);
      }
    }
  }
}

SlotBits RandomBits(const Flows& flows, Random& random, size_t count) {
  SlotBits bits(flows.tree().size(), flows.slots());
  while (count-- > 0) bits.Set(random.Below(flows.tree().size()), random.Below(flows.slots()));
  return bits;
}

TEST(Survey, AgreesWithWalkingEveryFlow) {
  ForEachSmallTree([](const Ranked& fabric, Random& random) {
    const Flows& flows = fabric.flows;
    ExpectASurveyToAgreeWithWalking(flows, RandomRoutes(flows, random, 10),
                                    RandomBits(flows, random, 2 * flows.slots()));
    SlotRoutes pattern = LayShiftPattern(flows).routes;
    ExpectASurveyToAgreeWithWalking(flows, pattern, RandomBits(flows, random, 3));
    for (uint32_t slot = 0; slot < flows.slots(); ++slot) {
      pattern[random.Below(fabric.tree.size())][slot] = kNoRoute;
    }
    ExpectASurveyToAgreeWithWalking(flows, pattern, RandomBits(flows, random, 0));
  });
}

// Leaves that send a whole word of slots the same way are followed together.
TEST(Survey, TellsApartLeavesThatDifferInOneEntryOrOneCable) {
  Cables cables;
  for (int leaf = 0; leaf < 9; ++leaf) {
    // The first cable of S2 leads elsewhere, and so does the last of S6.
    cables.insert(cables.end(),
                  {{leaf, leaf == 2 ? 10 : 9}, {leaf, 9}, {leaf, 10}, {leaf, leaf == 6 ? 9 : 10}});
  }
  const Ranked fabric(Cabled({16, 16, 16, 16, 16, 16, 16, 16, 16, 0, 0}, cables));
  Random random(1);
  for (int trial = 0; trial < 8; ++trial) {
    SlotRoutes routes = RandomRoutes(fabric.flows, random, 0);
    for (NodeId leaf = 0; leaf < 9; ++leaf) {
      for (uint32_t slot = 0; slot < 144; ++slot) {
        if (slot / 16 != leaf) routes[leaf][slot] = 17 + slot % 4;
      }
    }
    routes[trial][trial % 2 == 0 ? 143 : 128] = trial % 4 < 2 ? 17 + trial % 2 : kNoRoute;
    routes[7 - trial / 2][63] = 17;
    routes[9][2 * trial] = kNoRoute;
    ExpectASurveyToAgreeWithWalking(fabric.flows, routes, RandomBits(fabric.flows, random, 3));
  }
}

TEST(LinkTable, KnowsWhichSwitchesHaveOneWayDownAndWhereItLeads) {
  ForEachSmallTree([](const Ranked& fabric, Random&) {
    const Tree& tree = fabric.tree;
    const LinkTable table(fabric.flows);
    for (NodeId at = 0; at < tree.size(); ++at) {
      std::set<NodeId> blocks;
      for (const LinkId link : table.Downlinks(at)) {
        blocks.insert(tree.Block(tree.level(at) - 1, tree.Far(table.PortOf(link))));
      }
      ASSERT_EQ(table[at].one_way_down, blocks.size() == table.Downlinks(at).size());
      for (NodeId to = 0; table[at].one_way_down && to < tree.size(); ++to) {
        if (to == at || Climbs(fabric.paths.reach(at)[to])) continue;
        ASSERT_EQ(table.NumberOf(table.WayDown(at, to)), fabric.paths.any_port(at)[to]);
      }
    }
  });
}

TEST(LinkTable, HasTwinsOnlyWhereALeafHasSeveralCablesIntoOnePlane) {
  EXPECT_FALSE(LinkTable(Ranked(kThreeLevels).flows).has_twins());
  EXPECT_TRUE(LinkTable(Ranked(PgftShape{{4, 3}, {1, 2}, {1, 2}}).flows).has_twins());
}

// Its first leaf has 4 hosts, whose 48 routes leave by ports 5 and 6.
class LinkLoadsTest : public testing::Test {
 protected:
  static Topology Whole() { return AssignLids(Pgft({{4, 4}, {1, 2}})); }

  // With `routes` on the link in question, and their fair share on all others.
  LinkLoads LoadsWith(uint32_t routes) const {
    std::vector<uint32_t> all(fabric.topology.switch_port_count(), 24);
    all[5] = routes;
    return {fabric.flows, table, all};
  }

  const Ranked fabric{Whole()};
  const LinkTable table{fabric.flows};
  const LinkId link = table.LinkOf(5);
};

TEST_F(LinkLoadsTest, ChargeForTheCubeOfTheFlowsOverTheLowerBound) {
  LinkLoads loads = LoadsWith(24);
  LinkPath path;
  path.push_back(link);
  std::vector<int32_t> costs;
  for (uint32_t flows = 0; flows < 40; ++flows) {
    costs.push_back(loads.cost(link));
    EXPECT_EQ(loads.Congestion(path), flows + 1);
    EXPECT_EQ(loads.Enter(link), flows + 1);
  }
  // The bound is 2, so a second flow is free and a third is not.
  EXPECT_EQ(costs[1], 0);
  EXPECT_GT(costs[2], 0);
  for (int32_t excess = 1; excess < 39; ++excess) {
    const int32_t counted = std::min(excess, 24);  // More would overflow.
    EXPECT_EQ(costs[excess + 1], counted * counted * counted * costs[2]);
  }
  for (; !costs.empty(); costs.pop_back()) {
    loads.Leave(link);
    EXPECT_EQ(loads.cost(link), costs.back());
  }
}

TEST_F(LinkLoadsTest, CreditALinkWithWhatItLacksOfItsShareInEvenSteps) {
  for (const int32_t routes : {0, 24, 152}) {
    LinkLoads loads = LoadsWith(routes);
    for (int32_t step = 1; step <= int32_t{LinkLoads::kSteps}; ++step) {
      loads.Supply(step - 1);
      EXPECT_EQ(loads.cost(link), (routes - 24) * step / int32_t{LinkLoads::kSteps});
    }
    loads.AddRoutes(link, 24 - routes);
    EXPECT_EQ(loads.cost(link), 0);
  }
}

TEST_F(LinkLoadsTest, TakeATollAndMoreFreeFlowsFromABias) {
  const std::vector<uint32_t> routes(fabric.topology.switch_port_count());
  Bias bias{.tolls = routes, .free_crowding = 1};
  bias.tolls[5] = 7;
  LinkLoads loads(fabric.flows, table, routes, bias);
  loads.Enter(link);
  loads.Enter(link);
  EXPECT_EQ(loads.cost(link), 7);
  EXPECT_EQ(loads.cost(table.LinkOf(6)), 0);
  loads.Enter(link);
  EXPECT_GT(loads.cost(link), 7);
}

TEST(LinkLoads, NeverLetCreditHideCrowding) {
  const Ranked fabric(PgftShape{{1, 200, 2}, {1, 1, 1}});
  const LinkTable table(fabric.flows);
  LinkLoads loads(fabric.flows, table, std::vector<uint32_t>(fabric.topology.switch_port_count()));
  const LinkId link = table.LinkOf(fabric.tree.up(400)[0].ports[0]);
  for (uint32_t flows = 0; flows < fabric.bounds.congestion(); ++flows) loads.Enter(link);
  for (uint32_t step = 0; step < LinkLoads::kSteps; ++step) loads.Supply(step);
  EXPECT_GT(loads.cost(link), 0);
}

TEST_F(LinkLoadsTest, WeighRoutesByRate) {
  // The mean rate is 3/2 of the slow link's, so a flow of 4 routes weighs 6 there.
  const Ranked slowed(WithRate(Whole(), 5, {2, Speed::kQdr}));
  const LinkTable links(slowed.flows);
  LinkLoads loads(slowed.flows, links, std::vector<uint32_t>(slowed.topology.switch_port_count()));
  EXPECT_EQ(loads.cost(link), 6 - 4);
  loads.AddRoutes(link, 4);
  EXPECT_EQ(loads.cost(link), 6 - 4 + 6);
}

// What PathSearch minimises.
int64_t CostOf(const LinkLoads& loads, const LinkPath& path) {
  int64_t cost = 0;
  for (const LinkId& link : path) {
    const bool at_an_end = &link == path.begin() || &link + 1 == path.end();
    cost += at_an_end ? loads.cost(link) : std::max(0, loads.cost(link) - loads.tolerance());
  }
  return cost;
}

// A tree whose links have random costs, and whose entries are mostly gaps.
struct Priced {
  Priced(const Flows& flows, Random& random, unsigned gap_percent)
      : flows(flows), routes(RandomRoutes(flows, random, gap_percent)) {
    for (uint32_t id = Raw(UpwardsOn(1)); id < table.size(); ++id) {
      loads.AddRoutes(LinkId{id}, static_cast<int32_t>(random.Below(60)) - 20);
      if (random.Below(8) == 0) loads.Enter(LinkId{id});
    }
  }

  // Calls `visit` with each way on from `at` that keeps to the entries which are set.
  void ForEachPath(NodeId at, uint32_t slot, const std::function<void(const LinkPath&)>& visit,
                   const LinkPath& so_far = {}) const {
    if (at == flows.destination(slot)) return visit(so_far);
    for (const PortNum port : PortsThatLead(flows.paths(), at, flows.destination(slot))) {
      if (routes[at][slot] != kNoRoute && routes[at][slot] != port) continue;
      LinkPath path = so_far;
      path.push_back(table.LinkOf(at, port));
      ForEachPath(flows.tree().Far(flows.Link(at, port)), slot, visit, path);
    }
  }

  const Flows& flows;
  const SlotRoutes routes;
  const LinkTable table{flows};
  LinkLoads loads{flows, table, std::vector<uint32_t>(flows.tree().topology().switch_port_count())};
  PathSearch search{flows, table, loads, routes};
};

TEST(PathSearch, FindsTheCheapestPathThatKeepsToTheEntries) {
  ForEachSmallTree([](const Ranked& fabric, Random& random) {
    const Flows& flows = fabric.flows;
    Priced tree(flows, random, 75);
    for (int trial = 0; trial < 40; ++trial) {
      const NodeId from = flows.sources()[random.Below(flows.sources().size())].at;
      const uint32_t slot = random.Below(flows.slots());
      if (!flows.Exists(from, slot)) continue;
      const NodeId to = flows.destination(slot);
      const std::vector<PortNum> ports = PortsThatLead(fabric.paths, from, to);
      const PortNum usual = trial % 2 == 0 ? kNoRoute : ports[random.Below(ports.size())];
      const auto price = [&](const LinkPath& path) {
        const bool is_usual = tree.table.NumberOf(*path.begin()) == usual;
        return CostOf(tree.loads, path) - (is_usual ? tree.loads.tolerance() / 4 : 0);
      };
      const LinkPath& found = tree.search.Find(from, slot, usual, /*tolerable=*/0);
      bool possible = false;
      int64_t cheapest = INT64_MAX;
      tree.ForEachPath(from, slot, [&](const LinkPath& path) {
        possible |= std::ranges::equal(path, found);
        cheapest = std::min(cheapest, price(path));
      });
      ASSERT_TRUE(possible) << from << " to slot " << slot;
      if (fabric.tree.level(from) == fabric.tree.level(to)) {
        ASSERT_EQ(price(found), cheapest) << from << " to slot " << slot;
      }
    }
  });
}

TEST(PathSearch, KeepsTheUsualPortOnALargeTreeWhileItHasNoSurplus) {
  const Ranked fabric(PgftShape{{2, 3}, {1, 2}});
  const LinkTable table(fabric.many_flows);
  const SlotRoutes gaps(fabric.tree.size(), fabric.flows.slots(), kNoRoute);
  const auto first_port = [&](int32_t surplus) {
    LinkLoads loads(fabric.many_flows, table,
                    std::vector<uint32_t>(fabric.topology.switch_port_count()));
    loads.AddRoutes(table.LinkOf(0, 3), surplus);
    loads.AddRoutes(table.LinkOf(0, 4), -10);
    PathSearch search(fabric.many_flows, table, loads, gaps);
    return table.NumberOf(*search.Find(0, 5, /*usual=*/3, /*tolerable=*/1).begin());
  };
  EXPECT_EQ(first_port(0), 3);
  EXPECT_EQ(first_port(1), 4);
}

TEST(SweepFlows, FillsGapsUntilEveryFlowArrivesAndChangesNoEntryInUse) {
  ForEachSmallTree([](const Ranked& fabric, Random& random) {
    const Flows& flows = fabric.flows;
    const SlotRoutes before = RandomRoutes(flows, random, 20);
    for (const bool wants_used : {false, true}) {
      const Survey survey = SurveyEveryFlow(flows, before, wants_used);
      SlotRoutes routes = before;
      const SweepOutcome outcome = SweepFlows(flows, survey, kNoLimit, routes);
      ASSERT_EQ(StrayEntries(flows, routes), 0);
      EXPECT_EQ(BrokenFlows(flows, routes), 0);
      EXPECT_EQ(ChangedEntries(flows, wants_used ? *survey.used : before, routes), 0);
      EXPECT_EQ(outcome.congestion, WorstShift(flows, routes));
    }
  });
}

// With many flows and narrow pods, the shifts are swept from the middle in both directions.
TEST(SweepFlows, CountsExactlyWhereThereAreManyFlows) {
  for (const PgftShape& shape : {PgftShape{{4, 40}, {1, 4}}, PgftShape{{3, 2, 12}, {1, 3, 2}},
                                 PgftShape{{4, 12}, {1, 2}, {1, 2}}}) {
    for (uint64_t seed = 0; seed < 12; ++seed) {
      const Ranked fabric(FailCables(AssignLids(Pgft(shape)), seed % 2, seed));
      const Flows& flows = fabric.many_flows;
      SlotRoutes routes = LayShiftPattern(flows).routes;
      // One leaf sends three flows up one cable, at the start, in the middle or at the end of the
      // shifts.
      const uint32_t first = shape.down[0] + seed * (flows.slots() - shape.down[0] - 3) / 11;
      std::ranges::fill(routes[0].subspan(first, 3),
                        fabric.paths.any_port(0)[flows.destination(first)]);
      const Survey survey = SurveyEveryFlow(flows, routes, /*wants_used=*/true);
      const SweepOutcome outcome = SweepFlows(flows, survey, kNoLimit, routes);
      ASSERT_EQ(StrayEntries(flows, routes), 0);
      EXPECT_EQ(ChangedEntries(flows, *survey.used, routes), 0);
      EXPECT_EQ(outcome.congestion, WorstShift(flows, WithoutGaps(flows, routes)))
          << "seed " << seed;
      for (const WalkedFlow& flow : WalkFlows(flows, routes)) {
        const NodeId end = flow.links.empty() ? flow.source.at : fabric.tree.Far(flow.links.back());
        ASSERT_TRUE(flow.arrives || (!flow.links.empty() &&
                                     fabric.paths.choices(end)[flows.destination(flow.slot)] == 1));
      }
    }
  }
}

TEST(SweepFlows, CountsTheFlowsThatMeetTheWorstCongestion) {
  const Ranked fabric(PgftShape{{4, 3}, {1, 4}});
  SlotRoutes routes = LayShiftPattern(fabric.flows).routes;
  const auto sweep = [&](const Survey& survey) {
    const SweepOutcome outcome = SweepFlows(fabric.flows, survey, kNoLimit, routes);
    return std::pair<int, int>(outcome.congestion, outcome.worst_flows);
  };
  EXPECT_EQ(sweep(TakeSurvey(fabric.flows, routes)), std::pair(0, 0));
  EXPECT_EQ(sweep(SurveyEveryFlow(fabric.flows, routes)), std::pair(1, 3 * 8));
  // The flow to the last slot now joins the one before it.
  routes[0][11] = routes[0][10];
  EXPECT_EQ(sweep(SurveyEveryFlow(fabric.flows, routes)), std::pair(2, 1));
}

TEST(SweepFlows, TakesFlowsOnThePatternToFillTheirLinks) {
  const auto estimate = [](unsigned hosts, unsigned leaves) {
    const Ranked fabric(PgftShape{{hosts, leaves}, {1, 2}});
    SlotRoutes routes = LayShiftPattern(fabric.flows).routes;
    SlotBits displaced(fabric.tree.size(), fabric.flows.slots());
    displaced.Set(0, hosts);
    const Survey survey = TakeSurvey(fabric.flows, routes, {&displaced});
    return SweepFlows(fabric.flows, survey, kNoLimit, routes).congestion;
  };
  // The other 4 routes on its first link fill it once in 7 shifts, and it comes on top.
  EXPECT_EQ(estimate(2, 4), 2);
  // The other 12 fill it twice in 11 shifts.
  EXPECT_EQ(estimate(4, 3), 3);
}

TEST(SweepFlows, AddsUpTheFlowsOfBothDirections) {
  const Ranked fabric(PgftShape{{2, 40}, {1, 2}});
  const Flows& flows = fabric.many_flows;
  const auto worst_flows = [&](const std::vector<uint32_t>& crowded) {
    SlotRoutes routes = LayShiftPattern(flows).routes;
    for (const uint32_t slot : crowded) routes[0][slot] = routes[0][slot - 1];
    return SweepFlows(flows, SurveyEveryFlow(flows, routes, true), kNoLimit, routes).worst_flows;
  };
  // A flow that is moved meets the one before it and the one after, on each of its two links.
  const uint64_t early = worst_flows({7}), late = worst_flows({73});
  EXPECT_GE(std::min(early, late), 2);
  EXPECT_LE(std::max(early, late), 4);
  EXPECT_EQ(worst_flows({7, 73}), early + late);
}

// Routes that all cross the first spine are as congested as can be.
SlotRoutes Crowded(const Ranked& fabric) {
  return WithoutGaps(fabric.flows, SlotRoutes(fabric.tree.size(), fabric.flows.slots(), kNoRoute));
}

TEST(SweepFlows, MovesOnlyFlowsOverTheLimit) {
  const Ranked fabric(PgftShape{{4, 3}, {1, 4}});
  const SlotRoutes crowded = Crowded(fabric);
  for (const uint32_t limit : {4, 3, 2, 1}) {
    SlotRoutes routes = crowded;
    SweepFlows(fabric.flows, SurveyEveryFlow(fabric.flows, routes), limit, routes);
    EXPECT_EQ(WorstShift(fabric.flows, routes), limit);
    // Of each 4 flows that share a shift, `limit` can stay.
    EXPECT_EQ(ChangedEntries(fabric.flows, crowded, routes), 3 * 2 * (4 - limit));
  }
}

TEST(SweepFlows, MovesAFlowOnlyAtItsLeafAndOnlyForLessCongestion) {
  ForEachSmallTree([](const Ranked& fabric, Random& random) {
    const Flows& flows = fabric.flows;
    SlotRoutes before = RandomRoutes(flows, random, 0), routes = before;
    const SweepOutcome outcome = SweepFlows(flows, SurveyEveryFlow(flows, routes), 1, routes);
    ASSERT_EQ(StrayEntries(flows, routes), 0);
    EXPECT_EQ(outcome.congestion, WorstShift(flows, routes));
    for (NodeId at = 0; at < fabric.tree.size(); ++at) {
      if (fabric.tree.level(at) > fabric.tree.leaf_level()) {
        EXPECT_TRUE(std::ranges::equal(routes[at], before[at]));
      }
    }
  });
  // Four flows in a shift have two uplinks, so none can do better, whichever link has room.
  const Ranked narrow(PgftShape{{4, 3}, {1, 2}});
  const SlotRoutes best = LayShiftPattern(narrow.flows).routes;
  for (const PortNum busy : {5, 6}) {
    SlotRoutes routes = best;
    Survey survey = SurveyEveryFlow(narrow.flows, routes);
    survey.routes[busy] += 1'000'000;
    SweepFlows(narrow.flows, survey, 1, routes);
    EXPECT_EQ(WorstShift(narrow.flows, routes), 2);
    EXPECT_EQ(ChangedEntries(narrow.flows, best, routes), 0);
  }
}

TEST(PlaceBrokenFlows, MovesOtherFlowsOnlyUntilTheGoalIsMet) {
  const Ranked fabric(PgftShape{{4, 3}, {1, 4}});
  for (const Flows* flows : {&fabric.flows, &fabric.many_flows}) {
    SlotRoutes routes = Crowded(fabric);
    const uint32_t goal = flows->many() ? 2 : 1;
    EXPECT_EQ(PlaceBrokenFlows(*flows, SurveyEveryFlow(*flows, routes, true), routes), goal);
    EXPECT_EQ(WorstShift(*flows, routes), goal);
  }
}

}  // namespace
}  // namespace ibverify::routing
