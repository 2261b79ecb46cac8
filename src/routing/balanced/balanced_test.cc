// How near the engine comes to the lower bounds. Each limit is for the mean over several
// seeds, and is set a little above what the engine reaches, so that a worse heuristic fails.
#include "src/routing/balanced/balanced.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "src/fabric/generate/damage.h"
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

INSTANTIATE_TEST_SUITE_P(, Balance,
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
                                              {.half_rate_cables = kFew,
                                               .quarter_rate_cables = kFew},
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
                                              {2.2, 2.01, 1.09},
                                              {2.6, 2.01, 1.14}},
                                         Case{"ParallelCables",
                                              {{8, 4, 4}, {1, 4, 4}, {1, 2, 2}},
                                              {.failed_cables = kMany},
                                              {2.4, 1.97, 1.10},
                                              {2.7, 2.02, 1.14}},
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

}  // namespace
}  // namespace ibverify::routing
