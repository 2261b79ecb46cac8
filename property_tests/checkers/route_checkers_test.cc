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

// One fabric, with what the checkers and the naive walk each make of it.
struct Case {
  explicit Case(const FabricRecipe& recipe) : fabric(Cook(recipe)) {}

  const Fabric fabric;
  const Topology& topology = fabric.topology;
  NaiveFacts naive = WalkEveryPair(fabric);
  Results results = JudgeRouting(fabric);
  RouteSurvey survey{fabric};
};

std::string KindOf(const Witness& witness) { return witness.key.substr(0, witness.key.find(' ')); }

std::pair<PortId, Lid> ExampleOf(const Witness& witness, const Topology& topology) {
  return {topology.FindPort(Guid{std::stoull(witness.trace.at(1), nullptr, 16)}),
          static_cast<Lid>(std::stoi(witness.trace.at(3)))};
}

// Each finding blames a place where its example goes wrong, and as many routes as it counts.
void RequireFindings(Case& c, const std::string& id, uint64_t violations, Status otherwise) {
  const Result& result = c.results[id];
  RC_LOG() << id << '\n';
  RC_ASSERT(result.violations == violations);
  RC_ASSERT(Raw(result.status) == Raw(violations == 0 ? Status::kPass : otherwise));
  std::set<std::string> keys;
  for (const Witness& witness : result.witnesses) {
    RC_LOG() << witness.text << '\n';
    violations -= witness.violations;
    RC_ASSERT(keys.insert(witness.key).second);
    NaiveFacts::Routes routes;
    for (const Place& place : witness.places) {
      const PortId port = c.topology.PortOf(c.topology.FindNode(place.node), place.port);
      const NaiveFacts::Routes& there = c.naive.by_fault[{KindOf(witness), port}];
      routes.insert(there.begin(), there.end());
      // A walk ends at its first return to a switch, which the loop shown may go past.
      RC_ASSERT(!there.empty() || (KindOf(witness) == "loop" && c.survey.adaptive));
    }
    if (KindOf(witness) == "loop" && c.survey.adaptive) continue;
    RC_ASSERT(routes.contains(ExampleOf(witness, c.topology)));
    RC_ASSERT(routes.size() >= witness.violations);
  }
  RC_ASSERT(violations == 0U);
}

void RequireSameLostRoutes(Case& c) {
  RC_ASSERT(MetricOf(c.results["route.reachable"], "pairs") == c.naive.pairs);
  RequireFindings(c, "route.reachable", c.naive.lost.size(), Status::kFail);
  RequireFindings(c, "route.loop-free", c.naive.looping.size(), Status::kFail);
  RequireFindings(c, "route.switch-reachable", c.naive.lost_to_switches.size(), Status::kWarn);
}

void RequireSameLengthsAndLoads(Case& c) {
  if (c.naive.lost.size() == c.naive.pairs) {
    RC_ASSERT(Raw(c.results["route.minimal"].status) == Raw(Status::kSkipped));
    return;
  }
  RequireFindings(c, "route.minimal", c.naive.detours, Status::kWarn);
  RC_ASSERT(MetricOf(c.results["route.minimal"], "max_hops") == c.naive.max_hops);
  RC_ASSERT(c.survey.shortest_links == c.naive.shortest_links);
  // A pair with several SLs loads the links of only one, and those differ if some SLs are static.
  if (c.fabric.path_sls && !c.fabric.modes.empty()) return;
  uint32_t routes = 0;
  uint32_t destinations = 0;
  for (PortId link = 0; link < c.survey.loads.size(); ++link) {
    const LinkLoad& load = c.survey.loads[link];
    RC_ASSERT(std::abs(load.routes - c.naive.routes_by_link[link]) < 0.501);
    RC_ASSERT(load.destinations == c.naive.destinations_by_link[link].size());
    routes = std::max(routes, load.routes);
    destinations = std::max(destinations, load.destinations);
  }
  const Result& balanced = c.results["route.balanced"];
  RC_ASSERT(MetricOf(balanced, "max_routes_per_link") == routes);
  RC_ASSERT(MetricOf(balanced, "max_destinations_per_link") == destinations);
  // Both figures are rounded where routes are divided.
  if (c.naive.lost.empty()) {
    RC_ASSERT(MetricOf(balanced, "lower_bound") <= routes + c.survey.adaptive);
  }
}

// Over the VLs that the fabrics use.
NaiveFacts::WaitsFor WaitsOf(const DependencyGraph& graph, const Topology& topology) {
  constexpr unsigned kVls = 3;
  NaiveFacts::WaitsFor waits_for;
  for (PortId held = 0; held < topology.switch_port_count(); ++held) {
    const NodeId at = topology.Neighbour(held);
    if (!topology.IsSwitch(at)) continue;
    for (const Port& port : topology.PortsOf(at)) {
      for (unsigned vls = 0; vls < kVls * kVls && port.cabled(); ++vls) {
        const Channel wanted{topology.PortOf(at, port.number), vls % kVls};
        if (!graph.Has({held, vls / kVls}, wanted)) continue;
        waits_for[{held, vls / kVls}].emplace(wanted.port, wanted.vl);
      }
    }
  }
  return waits_for;
}

void RequireSameWaits(const DependencyGraph& graph, const NaiveFacts::WaitsFor& waits_for,
                      const Topology& topology) {
  RC_ASSERT(WaitsOf(graph, topology) == waits_for);
  RC_ASSERT(graph.empty() == waits_for.empty());
  std::vector<std::pair<size_t, size_t>> sizes;
  for (const CreditLoop& loop : graph.CreditLoops()) {
    RC_ASSERT(graph.HasCycle(loop.cycle));
    sizes.emplace_back(loop.cycle.size(), loop.channels.size());
  }
  std::ranges::sort(sizes);
  RC_ASSERT(sizes == CycleSizes(waits_for));
}

void RequireSameCreditLoops(Case& c) {
  RequireSameWaits(c.survey.dependencies, c.naive.waits_for, c.topology);
  RC_ASSERT(c.results["route.credit-loop-free"].violations == CycleSizes(c.naive.waits_for).size());
  Fabric static_ports = c.fabric;
  static_ports.groups.clear();
  TurnFinder finder(c.fabric, kDataTraffic);
  for (const auto& [held, all_wanted] : c.naive.waits_for) {
    const NaiveFacts::Lane wanted = *all_wanted.begin();
    const auto cause = finder.Find({held.first, held.second}, {wanted.first, wanted.second});
    RC_ASSERT(cause.has_value());
    const auto takes_turn = [&, held = held](const Fabric& fabric) {
      return TakesTurn(fabric, cause->source, cause->lid, cause->sl, held, wanted);
    };
    RC_ASSERT(takes_turn(static_ports) == !cause->adaptive);
    RC_ASSERT(!cause->adaptive || takes_turn(c.fabric));
  }
}

void RequireSameManagementLoops(Case& c) {
  DependencyGraph all = c.survey.management;
  all.Merge(c.survey.dependencies);
  RequireSameWaits(all, c.naive.with_management, c.topology);
  RC_ASSERT(c.results["route.management-credit-loop-free"].violations ==
            CycleSizes(c.naive.with_management).size());
}

void RequireThatTraceAgrees(Case& c) {
  RouteFollower follower(c.fabric);
  for (const PortId source : c.topology.hosts()) {
    for (Lid lid{1}; lid <= c.topology.top_lid(); lid = lid + 1) {
      const PortId target = c.topology.PortAt(lid);
      if (target == kNone || target == source || SlsOf(c.fabric, source, lid) == 0) continue;
      const Journey journey = follower.Follow(source, lid);
      const bool to_host = std::ranges::count(c.topology.hosts(), target) > 0;
      const auto& lost = to_host ? c.naive.lost : c.naive.lost_to_switches;
      RC_ASSERT(journey.arrives() == !lost.contains({source, lid}));
      if (to_host) RC_ASSERT((journey.fate == "loop") == c.naive.looping.contains({source, lid}));
    }
  }
  // The trace that a finding suggests shows that finding.
  for (const Witness& witness : c.results["route.reachable"].witnesses) {
    const auto [source, lid] = ExampleOf(witness, c.topology);
    const std::string kind = KindOf(witness);
    RC_ASSERT(std::string(follower.Follow(source, lid).fate) ==
              (kind == "no-such-port" ? "uncabled" : kind));
  }
}

// One property, as the walk costs more than all the comparisons.
RC_GTEST_PROP(RouteCheckers, AgreeWithANaiveWalkOfEveryBranch, ()) {
  const FabricRecipe recipe = *AnyFabricRecipe();
  Case c(recipe);
  RequireSameLostRoutes(c);
  RequireSameLengthsAndLoads(c);
  RequireSameCreditLoops(c);
  RequireSameWaits(c.survey.management_without_sls, c.naive.without_sls, c.topology);
  // What VL15 drops of management traffic is not judged.
  if (!recipe.drops_on_vl15()) RequireSameManagementLoops(c);
  RequireThatTraceAgrees(c);
  RC_CLASSIFY(c.results["route.credit-loop-free"].violations > 0, "credit loop");
}

Fabric WithRoutesOnlyTo(Lid lid, Fabric fabric) {
  UnicastTables tables(fabric.topology.switch_count(), fabric.topology.top_lid());
  for (NodeId at = 0; at < tables.switch_count(); ++at) {
    tables.Set(at, lid, fabric.unicast->Get(at, lid));
  }
  fabric.unicast = std::move(tables);
  for (AdaptiveGroups& groups : fabric.groups) {
    const GroupNum group = groups.GroupOf(lid);
    groups.by_lid.assign(Raw(lid), kNoGroup);
    groups.by_lid.push_back(group);
  }
  return fabric;
}

// Among all routes, a turn that is missed for one LID is mostly made by another.
RC_GTEST_PROP(RouteCheckers, FindTheTurnsOfEachLidByItself, ()) {
  FabricRecipe recipe = *AnyFabricRecipe();
  recipe.switches |= 4;  // Long enough routes to have turns.
  recipe.lmc = 0;
  const Fabric whole = Cook(recipe);
  const Topology& topology = whole.topology;
  for (Lid lid{1}; lid <= topology.top_lid(); lid = lid + 1) {
    const Fabric fabric = WithRoutesOnlyTo(lid, whole);
    NaiveFacts naive = WalkTo(fabric, lid);
    RouteSurvey survey(fabric);
    RC_LOG() << topology.LidName(lid) << '\n';
    RC_ASSERT(WaitsOf(survey.dependencies, topology) == naive.waits_for);
    RC_ASSERT(WaitsOf(survey.management_without_sls, topology) == naive.without_sls);
    survey.management.Merge(survey.dependencies);
    if (!recipe.drops_on_vl15()) {
      RC_ASSERT(WaitsOf(survey.management, topology) == naive.with_management);
    } else if (!fabric.path_sls) {
      // Management routes that VL15 drops may count too.
      for (const auto& [held, all_wanted] : naive.with_management) {
        for (const auto& [port, vl] : all_wanted) {
          RC_ASSERT(survey.management.Has({held.first, held.second}, {port, vl}));
        }
      }
    }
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

// Baselines store the cycle that is shown.
TEST(CyclicComponents, ShowTheShortestCycleThroughTheLowestVertex) {
  EXPECT_EQ(CyclicComponents(3, {{2, 1}, {1, 2}, {1, 0}, {0, 1}}).at(0).cycle,
            std::vector<uint32_t>({0, 1}));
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
