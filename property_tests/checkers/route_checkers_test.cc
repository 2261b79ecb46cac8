#include <gtest/gtest.h>
#include <oneapi/tbb/task_arena.h>
#include <rapidcheck/gtest.h>

#include "property_tests/checkers/any_fabric.h"
#include "property_tests/checkers/naive_walk.h"
#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/random.h"
#include "src/fabric/generate/shapes.h"
#include "verify/routing/credit/cyclic_components.h"
#include "verify/routing/credit/turn_finder.h"
#include "verify/routing/survey/route_survey.h"
#include "verify/routing/testing.h"
#include "verify/trace/follow_route.h"
#include "verify/traffic/patterns.h"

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
  RequireCount(c.results["route.reachable"], c.naive.lost.size(), Status::kFail);
  RequireCount(c.results["route.loop-free"], c.naive.looping.size(), Status::kFail);
  RequireCount(c.results["route.switch-reachable"], c.naive.lost_to_switches.size(), Status::kWarn);
}

RC_GTEST_PROP(RouteCheckers, MeasureTheRoutesThatANaiveWalkDelivers, ()) {
  Case c = AnyCase();
  if (c.naive.lost.size() == c.naive.pairs) {
    RC_ASSERT(Raw(c.results["route.minimal"].status) == Raw(Status::kSkipped));
    return;
  }
  RequireCount(c.results["route.minimal"], c.naive.detours, Status::kWarn);
  RC_ASSERT(MetricOf(c.results["route.minimal"], "max_hops") == c.naive.max_hops);
  const Fabric& fabric = *c.evidence.fabric;
  // A pair with several SLs loads the links of only one, and those differ if some SLs are static.
  if (fabric.path_sls && !fabric.modes.empty()) return;
  uint32_t routes = 0;
  size_t destinations = 0;
  const RouteSurvey survey(fabric);
  for (PortId link = 0; link < survey.loads.size(); ++link) {
    RC_ASSERT(std::abs(survey.loads[link].routes - c.naive.routes_by_link[link]) < 0.501);
    routes = std::max(routes, survey.loads[link].routes);
    destinations = std::max(destinations, c.naive.destinations_by_link[link].size());
  }
  const Result& balanced = c.results["route.balanced"];
  RC_ASSERT(MetricOf(balanced, "max_routes_per_link") == routes);
  RC_ASSERT(MetricOf(balanced, "max_destinations_per_link") == destinations);
  // Both figures are rounded where routes are divided.
  if (c.naive.lost.empty())
    RC_ASSERT(MetricOf(balanced, "lower_bound") <= routes + survey.adaptive);
}

std::vector<std::pair<size_t, size_t>> SizesOf(const std::vector<CreditLoop>& loops) {
  std::vector<std::pair<size_t, size_t>> sizes;
  sizes.reserve(loops.size());
  for (const CreditLoop& loop : loops) sizes.emplace_back(loop.cycle.size(), loop.channels.size());
  std::ranges::sort(sizes);
  return sizes;
}

void RequireSameWaits(const DependencyGraph& graph, const NaiveFacts::WaitsFor& waits_for) {
  for (const auto& [held, all_wanted] : waits_for) {
    for (const auto& [port, vl] : all_wanted) {
      RC_ASSERT(graph.Has({held.first, held.second}, {port, vl}));
    }
  }
  RC_ASSERT(SizesOf(graph.CreditLoops()) == CycleSizes(waits_for));
}

RC_GTEST_PROP(RouteCheckers, FindTheCreditLoopsThatANaiveWalkMakes, ()) {
  Case c = AnyCase();
  const RouteSurvey survey(*c.evidence.fabric);
  RequireSameWaits(survey.dependencies, c.naive.waits_for);
  const std::vector<CreditLoop> loops = survey.dependencies.CreditLoops();
  TurnFinder finder(*c.evidence.fabric, kDataTraffic);
  for (const CreditLoop& loop : loops) {
    for (size_t i = 0; i < loop.cycle.size(); ++i) {
      const Channel held = loop.cycle[i];
      const Channel wanted = loop.cycle[(i + 1) % loop.cycle.size()];
      RC_ASSERT((c.naive.waits_for[{held.port, held.vl}].contains({wanted.port, wanted.vl})));
      RC_ASSERT(finder.Find(held, wanted).has_value());
    }
  }
  RC_ASSERT(c.results["route.credit-loop-free"].violations == loops.size());
  RC_CLASSIFY(!loops.empty(), "credit loop");
}

RC_GTEST_PROP(RouteCheckers, FindTheLoopsThatManagementRoutesAdd, ()) {
  FabricRecipe recipe = *AnyFabricRecipe();
  recipe.lanes &= 1;  // What VL15 drops of management traffic is not judged.
  Evidence evidence;
  evidence.fabric = Cook(recipe);
  // Nor is SL 15, which is VL15 here.
  if (evidence.fabric->path_sls) {
    const Topology& topology = evidence.fabric->topology;
    PathSls& sls = evidence.fabric->path_sls.emplace(topology);
    for (PortId source = 0; source < topology.ports().size(); ++source) {
      for (Lid lid{1}; lid <= topology.top_lid(); lid = lid + 1) {
        sls.Add(source, lid, 1U << (source + Raw(lid)) % 5 / 4);
      }
    }
  }
  const NaiveFacts naive = WalkEveryPair(*evidence.fabric);
  RouteSurvey survey(*evidence.fabric);
  survey.management.Merge(survey.dependencies);
  RequireSameWaits(survey.management, naive.with_management);
  const size_t loops = CycleSizes(naive.with_management).size();
  RC_ASSERT(JudgeRouting(evidence)["route.management-credit-loop-free"].violations == loops);
  RC_CLASSIFY(loops > CycleSizes(naive.waits_for).size(), "management alone makes a loop");
}

RC_GTEST_PROP(Trace, AgreesWithCheckOnEveryPair, ()) {
  Case c = AnyCase();
  const Topology& topology = c.evidence.fabric->topology;
  RouteFollower follower(*c.evidence.fabric);
  std::map<std::string, uint64_t> failures;
  for (const PortId source : topology.hosts()) {
    for (Lid lid{1}; lid <= topology.top_lid(); lid = lid + 1) {
      const PortId target = topology.PortAt(lid);
      if (target == kNone || target == source) continue;
      const Journey journey = follower.Follow(source, lid);
      const bool to_host = std::ranges::count(topology.hosts(), target) > 0;
      const auto& lost = to_host ? c.naive.lost : c.naive.lost_to_switches;
      RC_ASSERT(journey.arrives() == !lost.contains({source, lid}));
      failures[to_host ? "route.reachable" : "route.switch-reachable"] += !journey.arrives();
      if (!to_host) continue;
      RC_ASSERT((journey.fate == "loop") == c.naive.looping.contains({source, lid}));
      failures["route.loop-free"] += journey.fate == "loop";
    }
  }
  for (const auto& [id, count] : failures) RC_ASSERT(c.results[id].violations == count);
  // The trace that a finding suggests shows that finding.
  for (const Witness& witness : c.results["route.reachable"].witnesses) {
    const PortId source = topology.FindPort(Guid{std::stoull(witness.trace.at(1), nullptr, 16)});
    const Journey journey =
        follower.Follow(source, static_cast<Lid>(std::stoi(witness.trace.at(3))));
    const std::string kind = witness.key.substr(0, witness.key.find(' '));
    RC_ASSERT(std::string(journey.fate) == (kind == "no-such-port" ? "uncabled" : kind));
  }
}

RC_GTEST_PROP(Traffic, LoadsLinksAsANaiveWalkOfEveryBranchDoes, ()) {
  const Fabric fabric = Cook(*AnyFabricRecipe());
  const Topology& topology = fabric.topology;
  std::vector<PortId> slots{kNone};
  std::ranges::copy_if(topology.hosts(), std::back_inserter(slots),
                       [&](PortId host) { return topology.IsSwitch(topology.Neighbour(host)); });
  // Neighbours on one switch make the runs that shifts are counted by.
  std::ranges::sort(slots.begin() + 1, slots.end(), {},
                    [&](PortId host) { return topology.port(host).peer; });
  const auto require_same = [&](const Round& round, const std::vector<Flow>& flows) {
    std::map<PortId, double> loads;
    double most = 0;
    uint64_t lost = 0;
    for (const Flow& flow : flows) {
      const auto shares = WalkFlow(fabric, flow.from, topology.port(flow.to).lid);
      lost += !shares;
      if (!shares) continue;
      for (const auto& [link, share] : *shares) most = std::max(most, loads[link] += share);
    }
    RC_ASSERT(round.flows == flows.size());
    RC_ASSERT(round.lost == lost);
    RC_ASSERT(std::abs(round.congestion - most) < 0.001);
  };
  const std::vector<Round> shifts = Shifts(fabric, slots);
  std::vector<Flow> all;
  for (size_t shift = 1; shift < slots.size(); ++shift) {
    std::vector<Flow> flows;
    for (size_t i = 1; i < slots.size(); ++i) {
      const PortId to = slots[(i + shift) % slots.size()];
      if (to != kNone) flows.push_back(all.emplace_back(Flow{slots[i], to}));
    }
    require_same(shifts.at(shift - 1), flows);
  }
  require_same(AllToAll(fabric, slots), all);
  require_same(Simultaneous(fabric, all), all);
}

RC_GTEST_PROP(CyclicComponents, HaveCyclesAsShortAsASearchFromEveryVertexFinds, ()) {
  const auto vertex = rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0U, 40U));
  const auto edges = *rc::gen::container<std::vector<Edge>>(rc::gen::pair(vertex, vertex));
  NaiveFacts::WaitsFor waits_for;
  for (const auto& [from, to] : edges) waits_for[{from, 0}].emplace(to, 0);
  std::vector<std::pair<size_t, size_t>> sizes;
  for (const auto& [cycle, vertices] : CyclicComponents(40, edges)) {
    sizes.emplace_back(cycle.size(), vertices.size());
    for (size_t i = 0; i < cycle.size(); ++i) {
      RC_ASSERT(std::ranges::count(edges, Edge(cycle[i], cycle[(i + 1) % cycle.size()])) != 0);
    }
  }
  std::ranges::sort(sizes);
  RC_ASSERT(sizes == CycleSizes(waits_for));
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
