// What Route() and PrepareForRouting() make of their options, on trees whose answers are plain.
#include "src/routing/router.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "src/fabric/distances/switch_distances.h"
#include "src/fabric/generate/failures.h"
#include "src/fabric/generate/tree_recipe.h"
#include "src/fabric/generate/wiring.h"
#include "src/fabric/input_error.h"
#include "src/routing/prepare.h"
#include "src/routing/testing.h"

namespace ibverify::routing {
namespace {

Fabric Routed(const Topology& topology, const RouteOptions& options = {}) {
  Routing routing = Route(topology, options);
  return {.topology = topology, .unicast = routing.tables, .ca_order = routing.ca_order};
}

template <class Edit>
Topology WithEachHost(const Topology& topology, Edit edit) {
  return topology.Edited([&](std::span<Node>, std::span<Port> ports) {
    for (unsigned n = 0; const PortId host : topology.hosts()) edit(ports[host], n++);
  });
}

TEST(PrepareForRouting, MakesLinksActiveOnlyIfNoneIs) {
  using enum PortState;
  const auto prepared = [](const std::vector<PortState>& given) {
    const Topology cabled = Cabled({0, 0}, {{0, 1}, {0, 1}, {0, 1}});
    const Topology ready =
        PrepareForRouting(cabled.Edited([&](std::span<Node>, std::span<Port> ports) {
          for (Port& port : ports) port.state = port.number == 0 ? kInit : given[port.number - 1];
        }));
    std::vector<PortState> states;
    for (const Port& port : ready.PortsOf(0)) states.push_back(port.state);
    return states;
  };
  EXPECT_EQ(prepared({kInit, kArmed, kDown}), (std::vector{kInit, kActive, kActive, kDown}));
  EXPECT_EQ(prepared({kInit, kActive, kDown}), (std::vector{kInit, kInit, kActive, kDown}));
}

TEST(PrepareForRouting, GivesANewHostItsEarlierLidOrElseARangeLikeTheOthers) {
  const Topology earlier = WithEachHost(Cabled({2}, {}), [](Port& port, unsigned n) {
    port.lid = Lid{16} + 4 * n;
    port.lmc = 2;
  });
  const Topology now = WithEachHost(earlier, [](Port& port, unsigned n) {
    if (n == 1) port.lid = kNoLid;
  });
  const PortId host = now.hosts()[1];
  EXPECT_EQ(PrepareForRouting(now, {.previous = &earlier}).port(host).lid, Lid{20});
  EXPECT_EQ(PrepareForRouting(now).port(host).lid, Lid{4});
  EXPECT_EQ(PrepareForRouting(now).port(host).lmc, 2);
}

TEST(PrepareForRouting, TakesAnLmcOnlyIfItFitsTheLids) {
  const auto fits = [](std::vector<uint16_t> lids, std::optional<uint8_t> recorded, unsigned lmc) {
    const Topology given = WithEachHost(Cabled({2}, {}), [&](Port& port, unsigned n) {
      port.lid = Lid{lids[n]};
      port.lmc = recorded.value_or(0);
      port.lmc_known = recorded.has_value();
    });
    try {
      const Topology ready = PrepareForRouting(given, {.lmc = lmc});
      return std::ranges::all_of(ready.hosts(), [&](PortId host) {
        return ready.port(host).lid_count() == 1U << lmc && ready.port(host).lmc_known;
      });
    } catch (const InputError&) {
      return false;
    }
  };
  EXPECT_TRUE(fits({8, 12}, std::nullopt, 2));
  EXPECT_TRUE(fits({8, 0}, std::nullopt, 2));
  EXPECT_TRUE(fits({8, 12}, 2, 2));
  EXPECT_FALSE(fits({8, 12}, 1, 2));
  EXPECT_FALSE(fits({8, 14}, std::nullopt, 2));
  // The switch has LID 3.
  EXPECT_FALSE(fits({2, 8}, std::nullopt, 1));
}

TEST(Route, GivesEachLidOfARangeAnotherPath) {
  const Topology topology = AssignLids(Pgft({{4, 2}, {1, 4}}), /*lmc=*/2);
  for (const Engine engine : {Engine::kBalanced, Engine::kFtree}) {
    const UnicastTables tables = Route(topology, {.engine = engine}).tables;
    for (const PortId host : topology.hosts().last(4)) {
      std::set<PortNum> uplinks;
      for (unsigned offset = 0; offset < 4; ++offset) {
        uplinks.insert(tables.Get(0, topology.port(host).lid + offset));
      }
      EXPECT_EQ(uplinks, (std::set<PortNum>{5, 6, 7, 8}));
    }
  }
}

TEST(Route, GivesEachLidThatHasAnUpDownPathAPortOnAShortestOne) {
  ForEachSmallTree([](const Ranked& fabric, Random& random) {
    const std::span<const NodeId> tops = fabric.tree.switches(fabric.tree.level_count() - 1);
    const UnicastTables tables =
        Route(fabric.topology,
              {.engine = random.Below(2) == 0 ? Engine::kBalanced : Engine::kFtree,
               .roots = tops.size() == 1 ? std::vector{tops[0]} : std::vector<NodeId>()})
            .tables;
    for (NodeId at = 0; at < fabric.tree.size(); ++at) {
      // The leaf at which routes between switches turn may use just one parent in each director.
      const bool may_be_the_pivot = fabric.tree.level(at) == 0 && fabric.tree.level_count() > 2;
      for (unsigned lid = 0; lid < fabric.addresses.size(); ++lid) {
        const Address to = fabric.addresses[lid];
        const PortNum port = tables.row(at)[lid];
        if (to.at == kNone || fabric.tree.Part(to.at) != fabric.tree.Part(at)) {
          ASSERT_EQ(port, kNoRoute);
        } else if (to.at == at) {
          ASSERT_EQ(port, to.port);
        } else if (fabric.paths.reach(at)[to.at] != kOutOfReach && (to.host || !may_be_the_pivot)) {
          ASSERT_TRUE(fabric.paths.Leads(at, port, to.at)) << at << " to LID " << lid;
        }
      }
    }
  });
}

TEST(Route, CountsLevelsFromTheLeavesAndCablesWithinALevel) {
  const Routing strays = Route(TwoLevels(4, {2, 2, 2, 2, 0, 0, 0}, {{4, 5}, {4, 5}, {5, 6}}));
  EXPECT_EQ(strays.levels, 2);
  EXPECT_EQ(strays.unused_cables, 3);
  // S4 hangs below a leaf.
  const Routing hanging = Route(Cabled({2, 2, 0, 0, 0}, {{0, 2}, {0, 3}, {1, 2}, {1, 3}, {4, 0}}));
  EXPECT_EQ(hanging.levels, 2);
  EXPECT_EQ(hanging.unused_cables, 0);
}

TEST(Route, DetoursThroughALeafWithoutRankingAgain) {
  const Topology topology = TwoLevels(4, {3, 3, 3, 3, 1, 1});
  const Routing routing = Route(topology);
  EXPECT_FALSE(routing.hung_from_a_leaf);
  const PortNum exit = routing.tables.Get(4, topology.port(topology.hosts().back()).lid);
  EXPECT_LT(topology.Neighbour(topology.PortOf(4, exit)), 4);
}

TEST(Route, KeepsEachEarlierEntryForASwitchOrAnAggregationNodeThatStillLeadsThere) {
  const Ranked fabric(Build({.shape = {{3, 3}, {1, 3}, {1, 2}}, .aggregation_nodes = true}));
  const Fabric fresh = Routed(fabric.topology);
  Fabric earlier = fresh;
  UnicastTables expected = *fresh.unicast;
  uint64_t wrong = 0;
  for (NodeId at = 0; at < fabric.tree.size(); ++at) {
    for (unsigned lid = 1; lid < fabric.addresses.size(); ++lid) {
      const std::vector<PortNum> ports = PortsThatLead(fabric.paths, at, fabric.addresses[lid].at);
      if (fabric.addresses[lid].host || ports.empty() || fabric.tree.level(at) > 0) continue;
      const bool kept = fabric.tree.level(fabric.addresses[lid].at) > 0 || lid % 3 != 0;
      earlier.unicast->row(at)[lid] = kept ? ports.back() : 1;
      if (kept) expected.row(at)[lid] = ports.back();
      wrong += !kept;
    }
  }
  const Routing routing = Route(fabric.topology, {.previous = &earlier});
  EXPECT_TRUE(routing.tables == expected);
  EXPECT_EQ(routing.changed_entries, wrong);
}

class EarlierOrder : public testing::Test {
 protected:
  // A digit is that host, and a dot an idle slot. With `repaired`, a cable was out before.
  std::string Reordered(std::string_view hosts, Engine engine, bool repaired) const {
    const PortId cable = topology_.PortOf(0, 3);
    Fabric earlier = Routed(topology_.Unplugged({&cable, repaired ? 1U : 0U}), {.engine = engine});
    earlier.ca_order.clear();
    for (const char host : hosts) {
      earlier.ca_order.push_back(host == '.' ? kNone : topology_.hosts()[host - '0']);
    }
    std::string order;
    for (const PortId host : Route(topology_, {.engine = engine, .previous = &earlier}).ca_order) {
      order += "01234567."[std::ranges::find(topology_.hosts(), host) - topology_.hosts().begin()];
    }
    return order;
  }

 private:
  const Topology topology_ = AssignLids(Pgft(kThreeLevels));
};

TEST_F(EarlierOrder, IsKeptWhileNothingIsAdded) {
  EXPECT_EQ(Reordered("01452367.", Engine::kBalanced, false), "01452367.");
  EXPECT_EQ(Reordered("01452367.", Engine::kFtree, false), "01452367.");
}

TEST_F(EarlierOrder, IsMadeAfreshIfItSplitsALeafOrIsMissing) {
  EXPECT_EQ(Reordered("02134567", Engine::kBalanced, false), "01234567");
  EXPECT_EQ(Reordered("", Engine::kBalanced, false), "01234567");
}

TEST_F(EarlierOrder, IsMadeAfreshIfItSplitsAPodWhenACableOrAHostIsAdded) {
  EXPECT_EQ(Reordered("01452367", Engine::kBalanced, true), "01234567");
  EXPECT_EQ(Reordered("0145236.", Engine::kBalanced, false), "01234567");
}

TEST_F(EarlierOrder, IsEvenedForTheBalancedEngineAfterARepair) {
  EXPECT_EQ(Reordered("45670123.", Engine::kBalanced, true), "45670123");
  EXPECT_EQ(Reordered("45670123.", Engine::kFtree, true), "45670123.");
}

TEST(Route, PadsEveryLeafOnlyForTheFtreeEngine) {
  const Topology topology = TwoLevels(4, {4, 2, 2, 4, 0, 0});
  EXPECT_EQ(Route(topology).ca_order.size(), 12);
  EXPECT_EQ(Route(topology, {.engine = Engine::kFtree}).ca_order.size(), 16);
}

// The ports of `at` that lead nearer to `to`, by any cables.
PortNumSet NearerPorts(const Topology& topology, const ByteMatrix& distances, NodeId at,
                       NodeId to) {
  PortNumSet ports;
  for (const Port& port : topology.PortsOf(at)) {
    const NodeId far = SwitchBehind(topology, topology.PortOf(at, port.number));
    if (far != kNone && distances[far][to] < distances[at][to]) ports.Add(port.number);
  }
  return ports;
}

TEST(AdaptiveGroups, HaveEveryPortOnAShortestPathWhereThoseAreTheUpDownOnes) {
  ForEachSmallTree([](const Ranked& given, Random&) {
    const Ranked fabric(given.topology);
    const Tree& tree = fabric.tree;
    const Routing routing = Route(fabric.topology, {.adaptive = true});
    const ByteMatrix distances = SwitchDistances(fabric.topology);
    for (NodeId to = 0; to < tree.size(); ++to) {
      for (NodeId at = 0; at < tree.size(); ++at) {
        PortNumSet ports;
        for (const PortNum port : PortsThatLead(fabric.paths, at, to)) ports.Add(port);
        const bool adaptive = ports.size() > 1 &&
                              fabric.paths.reach(at)[to] / 2 == distances[at][to] &&
                              ports == NearerPorts(fabric.topology, distances, at, to);
        for (const uint16_t lid : fabric.addresses.LidsAt(to)) {
          const GroupNum group = routing.groups[at].GroupOf(Lid{lid});
          const auto turns_here = [&](const PortGroup& up) {
            return fabric.paths.reach(up.far)[to] == kOutOfReach &&
                   tree.GroupAt(up.far, routing.tables.row(up.far)[lid]) ==
                       &tree.groups()[up.reverse];
          };
          if (group == kNoGroup && std::ranges::any_of(tree.up(at), turns_here)) continue;
          ASSERT_EQ(group != kNoGroup, adaptive && fabric.addresses[lid].host)
              << at << " to " << to;
          ASSERT_TRUE(group == kNoGroup || routing.groups[at].Ports(group) == ports);
        }
      }
    }
  });
}

TEST(AdaptiveGroups, StayWhereADetourTurnsIfEveryPortIsSafe) {
  // The last spine has no cable to the last leaf, so it turns at another.
  const Topology whole = AssignLids(Pgft({{2, 3}, {1, 3}}));
  const Topology cut = whole.Unplugged(std::vector{whole.PortOf(2, 5)});
  const Routing routing = Route(cut, {.adaptive = true});
  const Lid lid = cut.port(cut.hosts().back()).lid;
  const NodeId leaf = cut.Neighbour(cut.PortOf(5, routing.tables.Get(5, lid)));
  EXPECT_EQ(routing.groups[leaf].Ports(routing.groups[leaf].GroupOf(lid)).size(), 2);
}

// Each plane has `switches` switches and its own cables. The first `leaves` have two hosts each.
Topology Planes(int leaves, int switches, const std::vector<Cables>& planes) {
  Wiring wiring;
  for (size_t n = 0; n < switches * planes.size(); ++n) wiring.AddSwitch(fmt::format("S{}", n));
  for (int n = 0; n < 2 * leaves; ++n) {
    const Wiring::Handle host = wiring.AddHost();
    for (size_t plane = 0; plane < planes.size(); ++plane)
      wiring.Connect(plane * switches + n / 2, host);
  }
  for (size_t plane = 0; plane < planes.size(); ++plane) {
    for (const auto& [a, b] : planes[plane])
      wiring.Connect(plane * switches + a, plane * switches + b);
  }
  const Topology topology = AssignLids(wiring.Build());
  return topology.Edited([&](std::span<Node> nodes, std::span<Port> ports) {
    for (Port& port : ports) {
      const bool on_a_switch = topology.IsSwitch(port.node);
      port.plane = on_a_switch ? port.node / switches + 1 : port.number;
      if (!on_a_switch && port.number > 1) port.lid = ports[nodes[port.node].first_port + 1].lid;
    }
  });
}

const Cables kThreeUnderTwo{{0, 3}, {0, 4}, {1, 3}, {1, 4}, {2, 3}, {2, 4}};

TEST(XdrPlanes, AreEachRoutedAsATreeOfTheirOwn) {
  Cables with_a_stray = kThreeUnderTwo;
  with_a_stray.emplace_back(3, 4);
  const Topology topology = Planes(3, 5, {with_a_stray, kThreeUnderTwo, with_a_stray});
  const Routing whole = Route(topology, {.adaptive = true});
  for (NodeId at = 0; at < topology.switch_count(); ++at) {
    const Routing alone = Route(topology.OnPlane(at / 5 + 1), {.adaptive = true});
    EXPECT_TRUE(std::ranges::equal(whole.tables.row(at).first(alone.tables.row(at).size()),
                                   alone.tables.row(at)));
    EXPECT_TRUE(whole.groups.at(at) == alone.groups[at]);
  }
  EXPECT_EQ(whole.ca_order, Route(topology.OnPlane(1)).ca_order);
  EXPECT_EQ(whole.levels, 2);
  EXPECT_EQ(whole.unused_cables, 2);
  EXPECT_FALSE(whole.hung_from_a_leaf);
}

TEST(XdrPlanes, SayIfAnyOfThemIsRankedAgain) {
  const Topology whole = AssignLids(Pgft({{2, 3, 4}, {1, 3, 3}}));
  Topology wrecked = whole;
  for (uint64_t seed = 0; !Route(wrecked).hung_from_a_leaf; ++seed) {
    ASSERT_LT(seed, 100);
    wrecked = FailCables(whole, 21, seed);
  }
  const Routing routing = Route(Planes(12, 33, {CablesOf(wrecked), CablesOf(whole)}));
  EXPECT_TRUE(routing.hung_from_a_leaf);
  EXPECT_EQ(routing.levels, Route(wrecked).levels);
}

TEST(XdrPlanes, EachStartFromTheirOwnEarlierTables) {
  const Topology topology = Planes(3, 5, {kThreeUnderTwo, kThreeUnderTwo});
  Fabric earlier = Routed(topology);
  // Each leaf sends by the other of its uplinks, and one entry leads nowhere.
  for (const NodeId leaf : {0, 1, 2, 5, 6, 7}) {
    for (const PortId host : topology.hosts()) {
      PortNum& entry = earlier.unicast->row(leaf)[Raw(topology.port(host).lid)];
      if (topology.port(host).plane == 1 && entry > 2) entry = 7 - entry;
    }
  }
  const UnicastTables expected = *earlier.unicast;
  earlier.unicast->Set(9, topology.port(topology.hosts()[0]).lid, kNoRoute);
  const Routing routing = Route(topology, {.previous = &earlier});
  EXPECT_TRUE(routing.tables == expected);
  EXPECT_EQ(routing.changed_entries, 1);
}

}  // namespace
}  // namespace ibverify::routing
