#include <gtest/gtest.h>
#include <oneapi/tbb/task_arena.h>
#include <rapidcheck/gtest.h>

#include "property_tests/checkers/any_fabric.h"
#include "property_tests/checkers/naive_walk.h"
#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/random.h"
#include "src/fabric/generate/shapes.h"
#include "src/fabric/route_walk.h"
#include "verify/routing/credit_loop.h"
#include "verify/routing/route_survey.h"
#include "verify/routing/shortest_cycles.h"
#include "verify/routing/testing.h"

namespace ibverify {
namespace {

struct Case {
  Evidence evidence;
  NaiveFacts naive;
  Results results;
};

Case AnyCase() {
  Case made;
  made.evidence.fabric = Cook(*AnyFabricRecipe());
  made.naive = WalkEveryPair(*made.evidence.fabric);
  made.results = JudgeRouting(made.evidence);
  return made;
}

void RequireCount(const Result& result, uint64_t violations, Status otherwise) {
  RC_ASSERT(result.violations == violations);
  RC_ASSERT(Raw(result.status) == Raw(violations == 0 ? Status::kPass : otherwise));
  std::set<std::string> keys;
  for (const Witness& witness : result.witnesses) {
    violations -= witness.violations;
    RC_ASSERT(keys.insert(witness.key).second);
  }
  RC_ASSERT(violations == 0U);
}

RC_GTEST_PROP(RouteCheckers, CountTheRoutesThatANaiveWalkLoses, ()) {
  Case c = AnyCase();
  RC_ASSERT(MetricOf(c.results["route.reachable"], "pairs") == c.naive.pairs);
  RequireCount(c.results["route.reachable"], c.naive.lost, Status::kFail);
  RequireCount(c.results["route.loop-free"], c.naive.looping, Status::kFail);
  RequireCount(c.results["route.switch-reachable"], c.naive.lost_to_switches, Status::kWarn);
}

RC_GTEST_PROP(RouteCheckers, MeasureTheRoutesThatANaiveWalkDelivers, ()) {
  Case c = AnyCase();
  if (c.naive.lost == c.naive.pairs) {
    RC_ASSERT(Raw(c.results["route.minimal"].status) == Raw(Status::kSkipped));
    return;
  }
  RequireCount(c.results["route.minimal"], c.naive.detours, Status::kWarn);
  RC_ASSERT(MetricOf(c.results["route.minimal"], "max_hops") == c.naive.max_hops);
  uint64_t routes = 0;
  size_t destinations = 0;
  const RouteSurvey survey{Subject(c.evidence)};
  for (PortId link = 0; link < survey.loads.size(); ++link) {
    RC_ASSERT(survey.loads[link].routes == c.naive.routes_by_link[link]);
    routes = std::max(routes, c.naive.routes_by_link[link]);
    destinations = std::max(destinations, c.naive.destinations_by_link[link].size());
  }
  const Result& balanced = c.results["route.balanced"];
  RC_ASSERT(MetricOf(balanced, "max_routes_per_link") == routes);
  RC_ASSERT(MetricOf(balanced, "max_destinations_per_link") == destinations);
  if (c.naive.lost == 0) RC_ASSERT(MetricOf(balanced, "lower_bound") <= routes);
}

RC_GTEST_PROP(RouteCheckers, FindTheShortestCreditLoopsThatANaiveWalkMakes, ()) {
  Case c = AnyCase();
  const RouteSurvey survey{Subject(c.evidence)};
  std::vector<size_t> lengths;
  for (const std::vector<Channel>& cycle : survey.dependencies.ShortestCycles()) {
    lengths.push_back(cycle.size());
    for (size_t i = 0; i < cycle.size(); ++i) {
      const Channel held = cycle[i];
      const Channel wanted = cycle[(i + 1) % cycle.size()];
      RC_ASSERT((c.naive.waits_for[{held.port, held.vl}].contains({wanted.port, wanted.vl})));
      const std::optional<TurnCause> cause = FindTurnCause(*c.evidence.fabric, held, wanted);
      RC_ASSERT(cause.has_value());
      const Fabric& fabric = *c.evidence.fabric;
      const Walk walk = WalkRoute(fabric.topology, *fabric.unicast, cause->source, cause->lid);
      RC_ASSERT(std::ranges::count(walk.exits, held.port) == 1);
    }
  }
  for (const auto& [held, all_wanted] : c.naive.waits_for) {
    for (const auto& [port, vl] : all_wanted) {
      RC_ASSERT(survey.dependencies.Has({held.first, held.second}, {port, vl}));
    }
  }
  std::ranges::sort(lengths);
  RC_ASSERT(lengths == c.naive.ShortestCycleLengths());
  RC_ASSERT(c.results["route.credit-loop-free"].violations == lengths.size());
  RC_CLASSIFY(!lengths.empty(), "credit loop");
}

RC_GTEST_PROP(ShortestCycles, AreAsShortAsASearchFromEveryVertexFinds, ()) {
  const auto vertex = rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0U, 40U));
  const auto edges = *rc::gen::container<std::vector<Edge>>(rc::gen::pair(vertex, vertex));
  NaiveFacts naive;
  for (const auto& [from, to] : edges) naive.waits_for[{from, 0}].emplace(to, 0);
  std::vector<size_t> lengths;
  for (const std::vector<uint32_t>& cycle : ShortestCycles(40, edges)) {
    lengths.push_back(cycle.size());
    for (size_t i = 0; i < cycle.size(); ++i) {
      RC_ASSERT(std::ranges::count(edges, Edge(cycle[i], cycle[(i + 1) % cycle.size()])) != 0);
    }
  }
  std::ranges::sort(lengths);
  RC_ASSERT(lengths == naive.ShortestCycleLengths());
}

// Large enough for the work to be divided, and broken enough for every kind of finding.
TEST(RouteCheckers, SayTheSameOnAnyNumberOfThreads) {
  Evidence evidence;
  evidence.fabric = Fabric{.topology = AssignLids(Torus({3, 3}, 100))};
  const Topology& topology = evidence.fabric->topology;
  UnicastTables& tables = evidence.fabric->unicast.emplace(9, topology.top_lid());
  Random random(1);
  for (NodeId at = 0; at < 9; ++at) {
    for (PortNum& entry : tables.row(at)) entry = 100 + random.Below(6);
  }
  for (const PortId host : topology.hosts()) {
    tables.Set(topology.Neighbour(host), topology.port(host).lid,
               topology.port(topology.port(host).peer).number);
  }
  const auto findings_on = [&](int threads) {
    std::string findings;
    for (const auto& [id, result] :
         tbb::task_arena(threads).execute([&] { return JudgeRouting(evidence); })) {
      for (const Witness& witness : result.witnesses) findings += witness.key + witness.text + "\n";
    }
    return findings;
  };
  EXPECT_NE(findings_on(1).find("can wait for each other"), std::string::npos);
  EXPECT_EQ(findings_on(1), findings_on(4));
}

}  // namespace
}  // namespace ibverify
