// What docs/routing.md and docs/performance.md promise of routes on damaged trees.
#include <gtest/gtest.h>
#include <oneapi/tbb/task_arena.h>

#include "property_tests/routing/oracles.h"
#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/damage.h"
#include "src/fabric/generate/failures.h"
#include "src/fabric/generate/shapes.h"
#include "verify/check.h"
#include "verify/evidence/testing.h"

namespace ibverify {
namespace {

double BusiestOverBound(const Fabric& fabric) {
  Evidence evidence;
  evidence.fabric = fabric;
  const Result result = Check(evidence, std::vector<std::string>{"route.balanced"}).at(0);
  return MetricOf(result, "max_routes_per_link") / MetricOf(result, "lower_bound");
}

struct Promise {
  const char* name;
  PgftShape shape;
  unsigned failed_percent;
  uint32_t worst_shift;
  double busiest;
};
void PrintTo(const Promise& promise, std::ostream* out) { *out << promise.name; }

class DamagedTree : public testing::TestWithParam<Promise> {
 protected:
  const Topology whole = AssignLids(Pgft(GetParam().shape));

  Topology Damaged(uint64_t seed) const {
    return FailCables(whole, SwitchCables(whole).size() * GetParam().failed_percent / 100, seed);
  }
};

TEST_P(DamagedTree, StaysNearTheLowerBounds) {
  for (const uint64_t seed : {1, 2, 3}) {
    const Fabric fabric = Routed(Damaged(seed));
    EXPECT_LE(WorstShift(fabric), GetParam().worst_shift) << "seed " << seed;
    EXPECT_LE(BusiestOverBound(fabric), GetParam().busiest) << "seed " << seed;
  }
}

TEST_P(DamagedTree, IsWithinOneOfFreshTablesWhateverItStartsFrom) {
  const Topology damaged = Damaged(1);
  const uint32_t fresh = WorstShift(Routed(damaged));
  Fabric crowded = Routed(whole);
  for (NodeId at = 0; at < whole.switch_count(); ++at) {
    std::ranges::fill(crowded.unicast->row(at), whole.node(at).port_count);
  }
  for (const Fabric& earlier : {Routed(whole), Routed(Damaged(2)), crowded}) {
    EXPECT_LE(WorstShift(Routed(damaged, {.previous = &earlier})), fresh + 1);
  }
}

TEST_P(DamagedTree, WeighsSlowCablesByTheirRate) {
  const Damage::Percent share{static_cast<double>(GetParam().failed_percent)};
  for (const Damage& damage : {Damage{.half_rate_cables = share}, {.quarter_rate_cables = share}}) {
    EXPECT_LE(BusiestByRateOverBound(Routed(ibverify::Damaged(whole, damage))), 1.15);
  }
}

INSTANTIATE_TEST_SUITE_P(
    , DamagedTree,
    testing::Values(Promise{"TwoLevels1", {{18, 36}, {1, 18}}, 1, 2, 1.05},
                    Promise{"TwoLevels5", {{18, 36}, {1, 18}}, 5, 2, 1.05},
                    Promise{"ThreeLevels1", {{8, 8, 16}, {1, 8, 8}}, 1, 2, 1.15},
                    Promise{"ThreeLevels5", {{8, 8, 16}, {1, 8, 8}}, 5, 3, 1.15},
                    Promise{"Parallel5", {{16, 16}, {1, 8}, {1, 2}}, 5, 2, 1.15}),
    testing::PrintToStringParamName());

TEST(SmallTree, WeighsSlowCablesByTheirRateThoughOneFlowIsMuchOfAShare) {
  constexpr Damage::Percent kShare{5};
  for (const PgftShape& shape :
       {PgftShape{{4, 8}, {1, 4}}, {{8, 12}, {1, 4}}, {{4, 4, 8}, {1, 4, 4}}}) {
    const Topology whole = AssignLids(Pgft(shape));
    const Fabric before = Routed(whole);
    for (uint64_t seed = 1; seed <= 32; ++seed) {
      const Topology slowed = Damaged(whole, {.quarter_rate_cables = kShare, .seed = seed});
      EXPECT_LE(BusiestByRateOverBound(Routed(slowed)), 1.1) << "seed " << seed;
      EXPECT_LE(BusiestByRateOverBound(Routed(slowed, {.previous = &before})), 1.1)
          << "seed " << seed;
    }
  }
}

TEST(SmallTree, MovesSoundRoutesToSpreadThoseOfASlowParallelCable) {
  constexpr Damage::Percent kShare{5};
  for (const PgftShape& shape :
       {PgftShape{{8, 8}, {1, 4}, {1, 2}}, {{16, 8}, {1, 4}, {1, 4}}, {{3, 3, 6}, {1, 3, 3}}}) {
    const Topology whole = AssignLids(Pgft(shape));
    const Fabric healthy = Routed(whole);
    for (uint64_t seed = 1; seed <= 16; ++seed) {
      for (const Damage& damage : {Damage{.half_rate_cables = kShare, .seed = seed},
                                   {.quarter_rate_cables = kShare, .seed = seed}}) {
        for (const Fabric* previous : {&healthy, static_cast<const Fabric*>(nullptr)}) {
          const Fabric fabric = Routed(Damaged(whole, damage), {.previous = previous});
          EXPECT_LE(BusiestByRateOverBound(fabric), 1.15) << "seed " << seed;
        }
      }
    }
  }
}

// A leaf shares 54 destinations among 17 uplinks and one of half rate. At 3 each there are only 52.
TEST(SmallTree, ReachesTheBestThatWholeDestinationsAllow) {
  const Topology whole = AssignLids(Pgft({{18, 4}, {1, 2}, {1, 9}}));
  const Fabric fabric = Routed(Damaged(whole, {.half_rate_cables = size_t{1}}));
  EXPECT_NEAR(BusiestByRateOverBound(fabric), 4 / (54 / 17.5), 1e-6);
}

// So many flows are swept from the middle both ways, and only those off the pattern are rerouted.
TEST(LargeTree, KeepsItsPromisesThroughFailuresAndRepairs) {
  const Topology whole = AssignLids(Pgft({{12, 16, 32}, {1, 12, 16}}));
  const Fabric healthy = Routed(whole);
  const Topology cut = FailCables(whole, 1, 1);
  const Routing after_one = Route(cut, {.previous = &healthy});
  EXPECT_LT(after_one.changed_entries, 2 * whole.switch_count());
  EXPECT_EQ(WorstShift(Routed(cut, {.previous = &healthy})), 2);

  const size_t count = SwitchCables(whole).size() / 20;
  const Fabric damaged = Routed(FailCables(whole, count, 1), {.previous = &healthy});
  EXPECT_LE(WorstShift(damaged), 3);
  EXPECT_LE(BusiestOverBound(damaged), 1.15);
  EXPECT_EQ(Findings(damaged, Status::kFail), "");
  EXPECT_EQ(Route(damaged.topology, {.previous = &damaged}).changed_entries, 0);
  const auto on_threads = [&](int threads) {
    return tbb::task_arena(threads).execute([&] { return Route(damaged.topology).tables; });
  };
  EXPECT_TRUE(on_threads(1) == on_threads(2));

  const Fabric mended = Routed(FailCables(whole, count - 3, 1), {.previous = &damaged});
  EXPECT_LE(WorstShift(mended), 3);
  EXPECT_EQ(WorstShift(Routed(whole, {.previous = &mended})), 1);
}

TEST(HealthyTree, HasNoLinkOverItsBoundUnderEitherEngine) {
  for (const PgftShape& shape : {PgftShape{{6, 8}, {1, 6}}, PgftShape{{6, 4}, {1, 3}, {1, 2}},
                                 PgftShape{{4, 4, 4}, {1, 4, 4}}, PgftShape{{8, 6}, {1, 4}}}) {
    for (const Engine engine : {Engine::kBalanced, Engine::kFtree}) {
      EXPECT_EQ(BusiestOverBound(Routed(AssignLids(Pgft(shape)), {.engine = engine})), 1);
    }
  }
}

}  // namespace
}  // namespace ibverify
