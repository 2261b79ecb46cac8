// How near the engine comes to the lower bounds. Each limit is for the mean over several
// seeds, and is set a little above what the engine reaches, so that a worse heuristic fails.
#include "src/routing/balanced/balanced.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "src/fabric/generate/damage.h"
#include "src/routing/balanced/rate_relief.h"
#include "src/routing/balanced/rate_rounds.h"
#include "src/routing/balanced/shift_pattern.h"
#include "src/routing/testing.h"

namespace ibverify::routing {
namespace {

struct Figures {
  double worst_shift = 0;
  double mean_shift = 0;
  double busiest_over_bound = 0;
};

struct Case {
  const char* name;
  PgftShape shape;
  Damage damage;
  Figures small;
  Figures large;  // With the short cuts that a large tree takes.
};
void PrintTo(const Case& given, std::ostream* out) { *out << given.name; }

constexpr int kSeeds = 8;

void AddToMean(const Flows& flows, Figures& mean) {
  const SlotRoutes routes = WithoutGaps(flows, RouteByShifts(flows));
  const std::vector<uint32_t> shifts = ShiftCongestion(flows, routes);
  mean.worst_shift += 1.0 * std::ranges::max(shifts) / kSeeds;
  mean.mean_shift += std::reduce(shifts.begin(), shifts.end(), 0.0) / shifts.size() / kSeeds;
  mean.busiest_over_bound += BusiestOverBound(flows, routes) / kSeeds;
}

void ExpectWithin(const Figures& found, const Figures& limits) {
  EXPECT_LE(found.worst_shift, limits.worst_shift);
  EXPECT_LE(found.mean_shift, limits.mean_shift);
  EXPECT_LE(found.busiest_over_bound, limits.busiest_over_bound);
}

using Balance = testing::TestWithParam<Case>;

TEST_P(Balance, IsNearTheLowerBounds) {
  const Topology whole = AssignLids(Pgft(GetParam().shape));
  Figures small, large;
  for (Damage damage = GetParam().damage; damage.seed <= kSeeds; ++damage.seed) {
    const Ranked fabric(Damaged(whole, damage));
    AddToMean(fabric.flows, small);
    AddToMean(fabric.many_flows, large);
  }
  ExpectWithin(small, GetParam().small);
  ExpectWithin(large, GetParam().large);
}

const PgftShape kTwo{{10, 20}, {1, 10}};
const PgftShape kThree{{5, 5, 10}, {1, 5, 5}};
constexpr Damage::Percent kFew{2}, kMany{8};

INSTANTIATE_TEST_SUITE_P(
    , Balance,
    testing::Values(Case{"TwoLevelsFewFailed",
                         kTwo,
                         {.failed_cables = kFew},
                         {2.2, 1.99, 1.05},
                         {2.2, 1.98, 1.06}},
                    Case{"TwoLevelsManyFailed",
                         kTwo,
                         {.failed_cables = kMany},
                         {2.7, 2.02, 1.05},
                         {2.9, 2.02, 1.06}},
                    Case{"TwoLevelsSlowed",
                         kTwo,
                         {.half_rate_cables = kFew, .quarter_rate_cables = kFew},
                         {2.2, 1.99, 1.07},
                         {2.2, 1.99, 1.07}},
                    Case{"ThreeLevelsFewFailed",
                         kThree,
                         {.failed_cables = kFew},
                         {2.5, 2.02, 1.08},
                         {2.5, 2.03, 1.10}},
                    Case{"ThreeLevelsManyFailed",
                         kThree,
                         {.failed_cables = kMany},
                         {4, 2.71, 1.12},
                         {4.1, 2.83, 1.13}},
                    Case{"ThreeLevelsSlowed",
                         kThree,
                         {.half_rate_cables = kMany},
                         {2.2, 2.01, 1.08},
                         {2.7, 2.01, 1.14}},
                    Case{"ParallelCables",
                         {{8, 4, 4}, {1, 4, 4}, {1, 2, 2}},
                         {.failed_cables = kMany},
                         {2.4, 1.97, 1.10},
                         {2.7, 2.02, 1.14}},
                    Case{"SmallAndSlowed",
                         {{6, 6}, {1, 3}},
                         {.half_rate_cables = kMany, .quarter_rate_cables = kMany},
                         {3.5, 2.73, 1.06},
                         {3.6, 2.72, 1.14}},
                    Case{"ParallelAndSlowed",
                         {{8, 6}, {1, 2}, {1, 4}},
                         {.quarter_rate_cables = kMany},
                         {2.6, 1.95, 1.22},
                         {2.2, 1.89, 1.33}},
                    Case{"Oversubscribed",
                         {{11, 12}, {1, 4}},
                         {.failed_cables = kFew},
                         {4.2, 3.75, 1.03},
                         {4.2, 3.76, 1.03}},
                    Case{"FourLevels",
                         {{3, 3, 3, 4}, {1, 3, 3, 3}},
                         {.failed_cables = kFew},
                         {2.6, 2.01, 1.11},
                         {2.6, 2.02, 1.11}}),
    testing::PrintToStringParamName());

TEST(Overload, IsTheBusiestLinkOverItsBoundIfAnyLinkIsSlow) {
  ForEachSmallTree([](const Ranked& fabric, Random& random) {
    const SlotRoutes routes = RandomRoutes(fabric.flows, random, 0);
    const double busiest =
        fabric.bounds.slow_links().empty() ? 0 : BusiestOverBound(fabric.flows, routes);
    EXPECT_NEAR(Overload(fabric.flows, routes), std::max(busiest, kHarmlessOverload), 1e-9);
  });
}

TEST(SweepByRate, KeepsItsFirstTryUnlessAnotherHasLessOverload) {
  size_t improved = 0;
  ForEachSmallTree([&](const Ranked& fabric, Random&) {
    const Flows& flows = fabric.flows;
    SlotRoutes first = LayShiftPattern(flows).routes, best = first;
    const Survey survey = SurveyEveryFlow(flows, first, /*wants_used=*/true);
    SweepFlows(flows, survey, kNoLimit, first);
    const SweepOutcome outcome = SweepByRate(flows, survey, kNoLimit, best);
    EXPECT_EQ(outcome.congestion, WorstShift(flows, best));
    const bool better = Overload(flows, best) < Overload(flows, first);
    EXPECT_EQ(ChangedEntries(flows, first, best) > 0, better);
    improved += better;
  });
  EXPECT_GT(improved, 0);
}

TEST(RelieveByRate, ChangesRoutesOnlyToLessenAnOverloadOfOverFifteenPercent) {
  size_t relieved = 0;
  ForEachSmallTree([&](const Ranked& fabric, Random& random) {
    const Flows& flows = fabric.flows;
    for (const SlotRoutes& before : {RandomRoutes(flows, random, 0), RouteByShifts(flows)}) {
      SlotRoutes routes = before;
      RelieveByRate(fabric.many_flows, routes);
      EXPECT_EQ(ChangedEntries(flows, before, routes), 0);
      RelieveByRate(flows, routes);
      EXPECT_EQ(BrokenFlows(flows, routes), 0);
      EXPECT_EQ(StrayEntries(flows, routes), 0);
      const double overload = Overload(flows, before);
      const bool worth_it = overload > 1.15 && Overload(flows, routes) < overload;
      EXPECT_EQ(ChangedEntries(flows, before, routes) > 0, worth_it);
      relieved += worth_it;
    }
  });
  EXPECT_GT(relieved, 0);
}

}  // namespace
}  // namespace ibverify::routing
