// What must hold of the tables that the router makes, whatever the tree.
#include <gtest/gtest.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "property_tests/routing/oracles.h"
#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/damage.h"
#include "src/fabric/generate/failures.h"
#include "src/fabric/generate/random.h"
#include "src/fabric/generate/shapes.h"
#include "src/fabric/generate/wiring.h"
#include "src/fabric/input_error.h"
#include "src/routing/ftree/ftree.h"
#include "src/routing/router.h"
#include "verify/generators/fabrics.h"

namespace ibverify {
namespace {

using routing::FtreeRouter;
using routing::PortGroup;

Engine AnyEngine() { return *rc::gen::element(0, 1) == 0 ? Engine::kBalanced : Engine::kFtree; }

bool NumberedInOrder(const Topology& tree) {
  return std::ranges::is_sorted(tree.nodes().first(tree.switch_count()), {}, [](const Node& node) {
    return std::tuple(node.description[1], node.description.size(), node.description);
  });
}

RC_GTEST_PROP(Router, PassesEveryChecker, ()) {
  const Fabric fabric = Routed(*gen::DegradedFatTree(), {.engine = AnyEngine()});
  RC_ASSERT(Findings(fabric, Status::kFail) == "");
}

RC_GTEST_PROP(Router, JoinsEverySwitchToEveryLidWithoutACreditLoop, ()) {
  const Fabric fabric = Routed(*gen::DegradedFatTree(), {.engine = AnyEngine()});
  RC_ASSERT(!AnyRoutesFormACycle(fabric));
  RC_ASSERT(MissingRoutes(fabric) == 0U);
}

RC_GTEST_PROP(Router, MakesGroupsThatAreSafeOnEveryBranch, ()) {
  const Topology tree = *gen::DegradedFatTree();
  const Fabric fabric = Routed(tree, {.adaptive = true});
  RC_ASSERT(*fabric.unicast == Route(tree).tables);
  RC_ASSERT(!AnyRoutesFormACycle(fabric));
  RC_ASSERT(Findings(fabric, Status::kFail) == "");
  RC_ASSERT(Findings(fabric, Status::kWarn).find("route.adaptive-groups") == std::string::npos);
}

RC_GTEST_PROP(Router, DrawsNoWarningOnAHealthyTree, ()) {
  const Fabric fabric = Routed(*gen::HealthyFatTree(), {.engine = AnyEngine()});
  RC_ASSERT(Findings(fabric, Status::kWarn) == "");
}

RC_GTEST_PROP(Router, NoShiftIsCongestedOnAHealthyTree, ()) {
  const Topology tree = *gen::HealthyFatTree();
  const Engine engine = AnyEngine();
  // In the middle of a deeper tree, ties by GUID can order the planes differently in each pod.
  RC_PRE(engine != Engine::kFtree || Route(tree).levels <= 3 || NumberedInOrder(tree));
  RC_ASSERT(WorstShift(Routed(tree, {.engine = engine})) == 1U);
}

// With two more switches, cabled to every top switch, that no route between hosts needs.
Topology WithAnIdleLevel(const Topology& tree) {
  const routing::Tree ranked(tree);
  Wiring wiring;
  for (const Node& node : tree.nodes()) {
    node.type == NodeType::kSwitch ? wiring.AddSwitch(node.description) : wiring.AddHost();
  }
  for (PortId id = 0; id < tree.switch_port_count(); ++id) {
    if (tree.port(id).cabled() && id < tree.port(id).peer) {
      wiring.Connect(tree.port(id).node, tree.Neighbour(id));
    }
  }
  for (const char* name : {"idle 0", "idle 1"}) {
    const Wiring::Handle idle = wiring.AddSwitch(name);
    for (const NodeId top : ranked.switches(ranked.level_count() - 1)) wiring.Connect(top, idle);
  }
  return AssignLids(wiring.Build());
}

RC_GTEST_PROP(Router, AnIdleLevelAddsNoCongestion, ()) {
  const Fabric fabric = Routed(WithAnIdleLevel(*gen::HealthyFatTree()));
  RC_ASSERT(WorstShift(fabric) == 1U);
  RC_ASSERT(!AnyRoutesFormACycle(fabric));
}

RC_GTEST_PROP(Router, SharesRoutesOutByRate, ()) {
  const Topology whole = AssignLids(Pgft({{8, *rc::gen::element(12U, 16U)}, {1, 8}}));
  const Topology slowed =
      Damaged(whole, {.half_rate_cables = *rc::gen::element(size_t{1}, size_t{3}),
                      .quarter_rate_cables = *rc::gen::element(size_t{0}, size_t{3}),
                      .seed = *rc::gen::arbitrary<unsigned>()});
  const Fabric before = Routed(whole);
  const Fabric fabric =
      Routed(slowed, {.previous = *rc::gen::arbitrary<bool>() ? &before : nullptr});
  RC_ASSERT(BusiestByRateOverBound(fabric) <= 1.15);
}

RC_GTEST_PROP(Router, SpreadsTheFlowsOfFailedCables, ()) {
  const Topology whole = AssignLids(Pgft({{8, 16}, {1, 8}}));
  RC_ASSERT(WorstShift(Routed(FailCables(whole, 3, *rc::gen::arbitrary<unsigned>()))) == 2U);
}

RC_GTEST_PROP(Router, OrdersEveryHostOnce, ()) {
  const Fabric fabric = Routed(*gen::DegradedFatTree(), {.engine = AnyEngine()});
  std::vector<PortId> listed = fabric.ca_order;
  std::erase(listed, kNone);
  RC_ASSERT(std::ranges::is_permutation(listed, fabric.topology.hosts()));
}

RC_GTEST_PROP(Router, IgnoresDiscoveryOrderAndThreadCount, ()) {
  const Topology tree = *gen::DegradedFatTree();
  const Topology shuffled = *gen::Shuffled(tree);
  const RouteOptions options{.engine = AnyEngine()};
  const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, 4);
  const Routing alone = tbb::task_arena(1).execute([&] { return Route(tree, options); });
  const Routing together = tbb::task_arena(4).execute([&] { return Route(shuffled, options); });
  RC_ASSERT(alone.tables == together.tables);
  RC_ASSERT(alone.ca_order == together.ca_order);
}

RC_GTEST_PROP(Previous, ChangesNothingOnTheSameFabric, ()) {
  const Engine engine = AnyEngine();
  const Fabric before = Routed(*gen::DegradedFatTree(), {.engine = engine});
  const Routing again = Route(before.topology, {.engine = engine, .previous = &before});
  RC_ASSERT(again.changed_entries == 0U);
  RC_ASSERT(again.tables == *before.unicast);
}

RC_GTEST_PROP(Previous, AFailedCableChangesOnlyWhatItMust, ()) {
  const Engine engine = AnyEngine();
  const Fabric before = Routed(*gen::HealthyFatTree(), {.engine = engine});
  RC_PRE(WorstShift(before) == 1U);
  const PortId cable = *rc::gen::elementOf(SwitchCables(before.topology));
  const Fabric after =
      Routed(before.topology.Unplugged({&cable, 1}), {.engine = engine, .previous = &before});
  RC_ASSERT(NeedlessChanges(before, after) == 0U);
  RC_ASSERT(WorstShift(after) <= 2U);
  RC_ASSERT(Findings(after, Status::kFail) == "");
}

// Without a few of its cables and nodes, hosts included.
Topology WithSomeFailures(const Topology& whole) {
  const auto count = [] { return *rc::gen::element(0U, 0U, 1U, 2U); };
  Random random(*rc::gen::arbitrary<unsigned>());
  std::vector<NodeId> nodes;
  for (unsigned left = count(); left > 0; --left)
    nodes.push_back(random.Below(whole.switch_count()));
  for (unsigned left = count(); left > 0; --left)
    nodes.push_back(random.Below(whole.nodes().size()));
  return WithoutNodes(whole.Unplugged(random.Sample(SwitchCables(whole), count())), nodes);
}

RC_GTEST_PROP(Previous, AnyFailuresAndRepairsEndWithoutCongestion, ()) {
  const Topology whole = *gen::HealthyFatTree();
  Fabric fabric = Routed(whole);
  for (unsigned steps = *rc::gen::element(1U, 2U, 3U, 4U); steps > 0; --steps) {
    try {
      fabric = Routed(WithSomeFailures(whole),
                      {.previous = *rc::gen::element(1, 1, 1, 0) != 0 ? &fabric : nullptr});
    } catch (const InputError&) {
      continue;  // What is left of the tree is none.
    }
    RC_ASSERT(!AnyRoutesFormACycle(fabric));
  }
  fabric = Routed(whole, {.previous = &fabric});
  RC_ASSERT(WorstShift(fabric) == 1U);
  RC_ASSERT(MissingRoutes(fabric) == 0U);
}

RC_GTEST_PROP(Previous, PassesEveryCheckerWhateverCameBefore, ()) {
  const Fabric unrelated = Routed(*gen::DegradedFatTree());
  const Fabric fabric =
      Routed(*gen::DegradedFatTree(), {.engine = AnyEngine(), .previous = &unrelated});
  RC_ASSERT(!AnyRoutesFormACycle(fabric));
  RC_ASSERT(MissingRoutes(fabric) == 0U);
  RC_ASSERT(Findings(fabric, Status::kFail) == "");
}

// The ftree engine, fed one destination at a time.
struct Ftree {
  // Calls `check(switch, ports)` after each.
  template <class Check>
  void RouteEachHost(Check check) {
    for (const PortId host : routing::DenseOrder(tree).slots) {
      check(tree.SwitchOf(host), router.RouteTo(tree.SwitchOf(host)));
    }
  }

  const Topology topology = *gen::DegradedFatTree();
  const routing::Tree tree{topology};
  const routing::UpDownPaths paths{tree};
  FtreeRouter router{paths};
};

RC_GTEST_PROP(FtreeEngine, RoutesEverySwitchThatHasAnUpDownPath, ()) {
  Ftree engine;
  engine.RouteEachHost([&](NodeId to, std::span<const PortNum> ports) {
    std::vector<bool> routed;
    for (const PortNum port : ports) routed.push_back(port != kNoRoute);
    RC_ASSERT(routed == HasUpDownPath(engine.tree, to));
  });
}

// The groups that the next main path from a switch should take.
std::vector<PortGroup> NextMainPath(const Ftree& engine, NodeId to) {
  const std::vector<routing::Reach> reach = engine.paths.Towards(to);
  std::vector<PortGroup> path;
  for (NodeId at = to;; at = path.back().far) {
    std::vector<PortGroup> groups(engine.tree.up(at).begin(), engine.tree.up(at).end());
    std::erase_if(
        groups, [&](const PortGroup& up) { return !routing::LeadsDown(reach[up.far], reach[at]); });
    if (groups.empty()) return path;
    path.push_back(std::ranges::min(groups, [&](const PortGroup& a, const PortGroup& b) {
      return engine.router.ClimbsBefore(a.id, b.id);
    }));
  }
}

RC_GTEST_PROP(FtreeEngine, CountersEqualTheRoutesMade, ()) {
  Ftree engine;
  const Topology& topology = engine.topology;
  std::vector<uint32_t> main_paths(topology.switch_port_count());
  std::vector<uint32_t> destinations(topology.switch_port_count());
  for (const PortId host : topology.hosts()) {
    const NodeId to = engine.tree.SwitchOf(host);
    const std::vector<PortGroup> main_path = NextMainPath(engine, to);
    const std::span<const PortNum> ports = engine.router.RouteTo(to);
    for (const PortGroup& group : main_path)
      ++main_paths[topology.PortOf(group.far, ports[group.far])];
    for (const PortId link : LinksThatHostsUse(topology, ports)) ++destinations[link];
  }
  for (NodeId at = 0; at < engine.tree.size(); ++at) {
    for (const PortGroup& group : engine.tree.up(at)) {
      FtreeRouter::Counters total;
      for (const PortId port : group.ports) {
        const FtreeRouter::Counters made{main_paths[topology.port(port).peer], destinations[port]};
        RC_ASSERT(engine.router.counters(port) == made);
        total = {total.down + made.down, total.up + made.up};
      }
      RC_ASSERT(engine.router.counters(group) == total);
    }
  }
}

uint32_t LeastDown(const Ftree& engine, NodeId at) {
  uint32_t least = engine.tree.down(at).empty() ? 0 : UINT32_MAX;
  for (const PortGroup& group : engine.tree.down(at)) {
    least = std::min(least, engine.router.counters(engine.tree.groups()[group.reverse]).down);
  }
  return least;
}

RC_GTEST_PROP(FtreeEngine, CachesTheLeastLoadedDownGroup, ()) {
  Ftree engine;
  engine.RouteEachHost([&](NodeId, std::span<const PortNum>) {
    for (NodeId at = 0; at < engine.tree.size(); ++at) {
      RC_ASSERT(engine.router.least_down(at) == LeastDown(engine, at));
    }
  });
}

// No two groups of a switch have the same three keys, so agreeing with them makes a strict total
// order.
RC_GTEST_PROP(FtreeEngine, ClimbsInOneStrictTotalOrder, ()) {
  Ftree engine;
  const auto keys = [&](const PortGroup& group) {
    return std::tuple(engine.router.counters(group).down, LeastDown(engine, group.far),
                      engine.topology.node(group.far).guid);
  };
  const auto disagreements = [&] {
    size_t count = 0;
    for (NodeId at = 0; at < engine.tree.size(); ++at) {
      for (const PortGroup& a : engine.tree.up(at)) {
        for (const PortGroup& b : engine.tree.up(at)) {
          count += engine.router.ClimbsBefore(a.id, b.id) != (keys(a) < keys(b));
        }
      }
    }
    return count;
  };
  engine.RouteEachHost([&](NodeId, std::span<const PortNum>) { RC_ASSERT(disagreements() == 0U); });
}

RC_GTEST_PROP(Traffic, AgreesWithWalkingEveryFlow, ()) {
  Fabric fabric = Routed(*gen::DegradedFatTree(), {.engine = AnyEngine()});
  const unsigned seed = *rc::gen::arbitrary<unsigned>();
  if (*rc::gen::arbitrary<bool>()) fabric.ca_order = Random(seed).Shuffled(fabric.ca_order);
  if (*rc::gen::arbitrary<bool>()) Corrupt(fabric, seed);
  const std::vector<Round> shifts = Shifts(fabric, fabric.ca_order);
  std::vector<Flow> all;
  for (size_t shift = 1; shift < fabric.ca_order.size(); ++shift) {
    const std::vector<Flow> flows = FlowsOfShift(fabric.ca_order, shift);
    RC_ASSERT(Figures(shifts.at(shift - 1)) == Figures(WalkFlows(fabric, flows)));
    all.insert(all.end(), flows.begin(), flows.end());
  }
  const auto expected = Figures(WalkFlows(fabric, all));
  RC_ASSERT(Figures(AllToAll(fabric, fabric.ca_order)) == expected);
  RC_ASSERT(Figures(Simultaneous(fabric, all)) == expected);
}

}  // namespace
}  // namespace ibverify
