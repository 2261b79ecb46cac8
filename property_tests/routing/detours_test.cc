// Routes that no up/down path gives, on trees that have lost many of their cables.
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "property_tests/routing/oracles.h"
#include "property_tests/routing/route_walk.h"
#include "src/fabric/distances/switch_distances.h"
#include "src/fabric/generate/failures.h"
#include "src/fabric/generate/tree_recipe.h"
#include "src/routing/testing.h"

namespace ibverify {
namespace {

Topology Wrecked(const PgftShape& shape, unsigned cables, unsigned seed) {
  return Build({.shape = shape,
                .seed = seed,
                .scrambled = seed % 2 == 1,
                .hosts_above_leaves = seed % 3,
                .failed_cables = cables});
}

// Over the pairs of a switch and a LID that have no up/down path.
struct Lengths {
  void Add(const Topology& topology, const UnicastTables& tables) {
    const routing::Ranked ranked(topology);
    const ByteMatrix distances = SwitchDistances(topology);
    for (NodeId at = 0; at < ranked.tree.size(); ++at) {
      ranked.paths.ForEachOutOfReach(at, [&](NodeId to) {
        for (const uint16_t lid : ranked.addresses.LidsAt(to)) {
          const bool host = ranked.addresses[lid].host;
          const bool data = host && !ranked.tree.hosts(at).empty();
          taken[data] +=
              WalkRoute(topology, tables, topology.PortOf(at, 0), Lid{lid}).exits.size() - host;
          shortest[data] += distances[at][to];
        }
      });
    }
  }
  double BetweenHostsOverShortest() const { return taken[1] / shortest[1]; }
  double OthersOverShortest() const { return taken[0] / shortest[0]; }

  std::array<double, 2> taken{}, shortest{};
};

struct Case {
  const char* name;
  PgftShape shape;
  unsigned failed_cables;
  // Each is set a little above what the router reaches, so that a worse heuristic fails.
  unsigned ranked_again;
  double between_hosts;
  double others;
  double changed;
};
void PrintTo(const Case& given, std::ostream* out) { *out << given.name; }

using WreckedTree = testing::TestWithParam<Case>;
constexpr unsigned kSeeds = 40;

TEST_P(WreckedTree, HasEveryRouteWithoutACreditLoopAndItsDetoursAreShort) {
  unsigned ranked_again = 0;
  Lengths lengths;
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    const Topology topology = Wrecked(GetParam().shape, GetParam().failed_cables, seed);
    const Routing routing = Route(topology, {.adaptive = true});
    const Fabric fabric{.topology = topology, .unicast = routing.tables, .groups = routing.groups};
    ASSERT_EQ(MissingRoutes(fabric), 0) << "seed " << seed;
    ASSERT_FALSE(AnyRoutesFormACycle(fabric)) << "seed " << seed;
    EXPECT_TRUE(routing.unreached_switches.empty());
    ranked_again += routing.hung_from_a_leaf;
    if (!routing.hung_from_a_leaf) lengths.Add(topology, routing.tables);
  }
  EXPECT_LE(ranked_again, GetParam().ranked_again);
  EXPECT_LE(lengths.BetweenHostsOverShortest(), GetParam().between_hosts);
  EXPECT_LE(lengths.OthersOverShortest(), GetParam().others);
}

TEST_P(WreckedTree, KeepsMostEntriesWhenOneMoreCableFails) {
  double changed = 0, entries = 0;
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    const Fabric before = Routed(Wrecked(GetParam().shape, GetParam().failed_cables, seed));
    const Fabric again = Routed(before.topology, {.previous = &before});
    ASSERT_EQ(Route(again.topology, {.previous = &again}).changed_entries, 0) << "seed " << seed;
    changed += Route(FailCables(before.topology, 1, seed), {.previous = &before}).changed_entries;
    entries += before.topology.switch_count() * Raw(before.topology.top_lid());
  }
  EXPECT_LE(changed / entries, GetParam().changed);
}

INSTANTIATE_TEST_SUITE_P(
    , WreckedTree,
    testing::Values(Case{"TwoLevels", {{2, 10}, {1, 5}}, 20, 0, 1.015, 1.035, 0.057},
                    Case{"ThreeLevels", {{2, 3, 4}, {1, 3, 3}}, 6, 0, 1.16, 1.32, 0.046},
                    Case{"ThreeLevelsWorse", {{1, 3, 4}, {1, 3, 3}}, 21, 4, 1.19, 1.335, 0.135},
                    Case{"FourLevels", {{2, 2, 2, 2}, {1, 2, 2, 2}}, 6, 1, 1.19, 1.325, 0.108}),
    testing::PrintToStringParamName());

// The switches at which some route turns from descending to climbing.
std::set<NodeId> Turning(const routing::Tree& tree, const UnicastTables& tables) {
  std::set<NodeId> turning;
  for (NodeId from = 0; from < tree.size(); ++from) {
    for (Lid lid{1}; lid <= tables.top(); lid = lid + 1) {
      const routing::PortGroup* in = tree.GroupAt(from, tables.Get(from, lid));
      const routing::PortGroup* out =
          in == nullptr ? nullptr : tree.GroupAt(in->far, tables.Get(in->far, lid));
      if (out != nullptr &&
          tree.level(in->far) < std::min(tree.level(from), tree.level(out->far))) {
        turning.insert(in->far);
      }
    }
  }
  return turning;
}

TEST(SwitchRoutes, TurnAtOneLeafOrAboveIt) {
  for (const Topology& topology :
       {routing::Directors(), Wrecked({{2, 3, 4}, {1, 3, 3}}, 0, 3),
        Wrecked({{2, 3, 4}, {1, 3, 3}}, 1, 9), Wrecked({{2, 2, 2, 2}, {1, 2, 2, 2}}, 0, 3),
        routing::TwoLevels(4, {2, 2, 2, 2, 0, 0, 0}, {{4, 5}})}) {
    const routing::Ranked ranked(topology);
    const Fabric fabric = Routed(topology);
    EXPECT_EQ(MissingRoutes(fabric), 0);
    EXPECT_FALSE(AnyRoutesFormACycle(fabric));
    EXPECT_EQ(Route(topology, {.previous = &fabric}).changed_entries, 0);
    const std::set<NodeId> turning = Turning(ranked.tree, *fabric.unicast);
    EXPECT_TRUE(std::ranges::any_of(ranked.tree.switches(0),
                                    [&](NodeId leaf) {
                                      return std::ranges::none_of(turning, [&](NodeId at) {
                                        return routing::Climbs(ranked.paths.reach(at)[leaf]);
                                      });
                                    }))
        << topology.switch_count() << " switches";
  }
}

TEST(SwitchRoutes, KeepTheirCableToThatLeafHoweverManyOthersFail) {
  // Ports 1 and 2 of each spine lead to the first leaf. The others lose one of their two cables.
  const Topology whole = AssignLids(Pgft({{1, 20}, {1, 8}, {1, 2}}));
  const NodeId spine = 20;
  const Lid other_spine = whole.PortsOf(spine + 1)[0].lid;
  std::vector<PortId> failed = SwitchCables(whole);
  std::erase_if(failed, [&](PortId end) {
    return whole.port(end).node == 0 || whole.port(end).number % 2 == 0;
  });
  for (const PortNum port : {1, 2}) {
    Fabric before = Routed(whole);
    before.unicast->Set(spine, other_spine, port);
    EXPECT_EQ(Route(whole.Unplugged(failed), {.previous = &before}).tables.Get(spine, other_spine),
              port);
  }
}

// On these, the turns that suit the best leaves rule out all that some switch could take.
TEST(SwitchRoutes, AreFoundWhereTheFirstChoicesLeaveNoSafeTurn) {
  for (const Topology& topology :
       {Wrecked({{2, 3, 3}, {1, 3, 2}}, 9, 684), Wrecked({{2, 4, 4}, {1, 4, 2}}, 40, 277),
        Wrecked({{2, 4, 4}, {1, 4, 2}}, 19, 618), Wrecked({{1, 3, 4}, {1, 3, 3}}, 14, 263),
        Wrecked({{1, 3, 4}, {1, 3, 3}}, 21, 410), Wrecked({{1, 3, 4}, {1, 3, 3}}, 30, 64)}) {
    const Fabric fabric = Routed(topology);
    EXPECT_EQ(MissingRoutes(fabric), 0);
    EXPECT_FALSE(AnyRoutesFormACycle(fabric));
    EXPECT_EQ(Route(topology, {.previous = &fabric}).changed_entries, 0);
  }
}

// The switches that lack a route to a host, or to which a host lacks one.
std::vector<NodeId> SwitchesWithAGap(const Topology& topology, const UnicastTables& tables) {
  std::set<NodeId> found;
  const routing::SwitchGraph graph(topology);
  for (NodeId at = 0; at < graph.size(); ++at) {
    for (const PortId host : topology.hosts()) {
      const bool to_host = tables.Get(at, topology.port(host).lid) != kNoRoute;
      const bool from_host =
          tables.Get(graph.SwitchOf(host), topology.PortsOf(at)[0].lid) != kNoRoute;
      // A gap between two hosts is for route.reachable to report.
      if (!from_host || (!to_host && graph.hosts(at).empty())) found.insert(at);
    }
  }
  return {found.begin(), found.end()};
}

TEST(SwitchRoutes, AllArriveWhereManyHostsNeedDetours) {
  const Topology whole = AssignLids(Pgft({{8, 8, 16}, {1, 8, 8}}));
  const Topology wrecked = FailCables(whole, SwitchCables(whole).size() / 5, 2);
  const Routing routing = Route(wrecked);
  EXPECT_FALSE(routing.hung_from_a_leaf);
  EXPECT_EQ(SwitchesWithAGap(wrecked, routing.tables), std::vector<NodeId>());
}

// The search seldom fails on a small tree, so these are tori, which named roots pass off as trees.
TEST(SwitchRoutes, AreNamedWhereTheyAreMissing) {
  for (const std::vector<unsigned>& sizes : {std::vector{4U, 4U}, std::vector{4U, 4U, 2U}}) {
    const Topology torus = AssignLids(Torus(sizes));
    const ByteMatrix distances = SwitchDistances(torus);
    std::vector<NodeId> roots;
    for (NodeId at = 0; at < torus.switch_count(); ++at) {
      if (distances[0][at] % 4 == 0) roots.push_back(at);
    }
    const Routing routing = Route(torus, {.roots = roots});
    EXPECT_FALSE(routing.hung_from_a_leaf);
    EXPECT_FALSE(AnyRoutesFormACycle({.topology = torus, .unicast = routing.tables}));
    EXPECT_EQ(routing.unreached_switches.size(), 1);
    EXPECT_EQ(routing.unreached_switches, SwitchesWithAGap(torus, routing.tables));
  }
}

}  // namespace
}  // namespace ibverify
