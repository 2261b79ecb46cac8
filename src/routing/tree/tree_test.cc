// What the router knows of a tree before it chooses a route.
#include "src/routing/tree/tree.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>

#include "src/fabric/generate/wiring.h"
#include "src/routing/testing.h"
#include "src/routing/tree/lid_columns.h"
#include "src/routing/tree/strips.h"

namespace ibverify::routing {
namespace {

template <class T>
std::vector<T> Listed(std::span<const T> items) {
  return {items.begin(), items.end()};
}

TEST(Strips, CoverEachColumnOnce) {
  EXPECT_EQ(Strips(1, 9, 4), (std::vector<Strip>{{1, 4}, {5, 4}}));
  EXPECT_EQ(Strips(1, 6, 4), (std::vector<Strip>{{1, 4}, {5, 1}}));
  EXPECT_TRUE(Strips(3, 3, 4).empty());
}

TEST(SwitchGraph, GroupsTheCablesToEachNeighbour) {
  ForEachSmallTree([](const Ranked& fabric, Random&) {
    const Topology& topology = fabric.topology;
    const SwitchGraph& graph = fabric.tree;
    for (NodeId at = 0; at < graph.size(); ++at) {
      std::map<NodeId, std::vector<PortId>> cabled, grouped;
      for (const Port& port : topology.PortsOf(at)) {
        const PortId id = topology.PortOf(at, port.number);
        const NodeId far = topology.Neighbour(id);
        if (topology.IsSwitch(far)) cabled[far].push_back(id);
        const PortGroup* group = graph.GroupAt(at, port.number);
        EXPECT_EQ(group == nullptr ? kNone : group->far, topology.IsSwitch(far) ? far : kNone);
      }
      for (const PortGroup& group : graph.groups(at)) {
        grouped[group.far] = Listed(group.ports);
        EXPECT_EQ(graph.groups()[group.reverse].near, group.far);
        EXPECT_EQ(graph.groups()[group.reverse].far, at);
      }
      EXPECT_EQ(grouped, cabled);
      EXPECT_EQ(graph.GroupAt(at, kNoRoute), nullptr);
    }
  });
}

TEST(SwitchGraph, LeavesOutLinksThatAreNotActiveAndCablesToTheSameSwitch) {
  const Topology topology =
      Cabled({1, 1}, {{0, 0}, {0, 1}, {0, 1}}).Edited([](std::span<Node>, std::span<Port> ports) {
        ports[4].state = PortState::kInit;
      });
  const SwitchGraph graph(topology);
  ASSERT_EQ(graph.groups(0).size(), 1);
  EXPECT_EQ(Listed(graph.groups(0)[0].ports), std::vector{topology.PortOf(0, 5)});
  EXPECT_EQ(graph.hosts(0).size(), 1);
}

TEST(Addresses, GiveTheSwitchAndPortThatDeliverEachLid) {
  ForEachSmallTree([](const Ranked& fabric, Random&) {
    const Topology& topology = fabric.topology;
    std::vector<std::vector<uint16_t>> lids_at(topology.switch_count());
    ASSERT_EQ(fabric.addresses.size(), Raw(topology.top_lid()) + 1);
    for (unsigned lid = 1; lid < fabric.addresses.size(); ++lid) {
      const Address address = fabric.addresses[lid];
      const PortId owner = topology.PortAt(static_cast<Lid>(lid));
      ASSERT_EQ(address.at == kNone, owner == kNone);
      if (owner == kNone) continue;
      const PortId exit = topology.PortOf(address.at, address.port);
      EXPECT_EQ(address.port == 0 ? exit : topology.port(exit).peer, owner);
      EXPECT_EQ(address.host, std::ranges::count(topology.hosts(), owner) > 0);
      lids_at[address.at].push_back(lid);
    }
    for (NodeId at = 0; at < lids_at.size(); ++at) {
      EXPECT_EQ(Listed(fabric.addresses.LidsAt(at)), lids_at[at]);
    }
  });
}

TEST(Addresses, HaveNoSwitchForHostsCabledBackToBack) {
  Wiring wiring;
  wiring.AddSwitch("alone");
  wiring.Connect(wiring.AddHost(), wiring.AddHost());
  const Topology topology = AssignLids(wiring.Build());
  const Addresses addresses((SwitchGraph(topology)));
  EXPECT_EQ(addresses[Raw(topology.port(topology.hosts()[0]).lid)].at, kNone);
  EXPECT_EQ(addresses.LidsAt(0).size(), 1);
}

TEST(Tree, NamesABlockByTheLowestSwitchThatTheLevelsSoFarJoin) {
  ForEachSmallTree([](const Ranked& fabric, Random&) {
    const Tree& tree = fabric.tree;
    std::vector<NodeId> names(tree.size());
    for (NodeId at = 0; at < tree.size(); ++at) names[at] = at;
    for (int level = 0; level < tree.level_count(); ++level) {
      for (std::vector<NodeId> before; before != names;) {
        before = names;
        for (const PortGroup& group : tree.groups()) {
          const int near = tree.level(group.near), far = tree.level(group.far);
          if (near == far || std::max(near, far) > level) continue;
          names[group.near] = std::min(names[group.near], names[group.far]);
        }
      }
      for (NodeId at = 0; at < tree.size(); ++at) EXPECT_EQ(tree.Block(level, at), names[at]);
    }
  });
}

TEST(Tree, NamesPlanesByTheirLowestSwitch) {
  const Ranked fabric(kThreeLevels);
  std::vector<NodeId> planes;
  for (NodeId at = 0; at < 12; ++at) planes.push_back(fabric.tree.Plane(at));
  EXPECT_EQ(planes, (std::vector<NodeId>{0, 0, 0, 0, 4, 5, 4, 5, 8, 9, 10, 11}));
}

TEST(Tree, HasAPlaneOfLeavesInEachPartOfASplitFabric) {
  const Ranked fabric(Cabled({1, 1, 1, 1, 0, 0}, {{0, 4}, {1, 4}, {2, 5}, {3, 5}}));
  EXPECT_EQ(fabric.tree.Plane(1), 0);
  EXPECT_EQ(fabric.tree.Plane(3), 2);
}

TEST(Tree, CarriesNoRoutesOnAnEmptyLeafOrAnIdleLevel) {
  // S2 is an empty leaf, and S5 is above both spines.
  const Ranked fabric(
      Cabled({2, 2, 0, 0, 0, 0}, {{0, 3}, {0, 4}, {1, 3}, {1, 4}, {2, 3}, {2, 4}, {3, 5}, {4, 5}}),
      {5});
  std::vector<NodeId> carriers;
  for (NodeId at = 0; at < 6; ++at) {
    if (fabric.tree.Carries(at)) carriers.push_back(at);
  }
  EXPECT_EQ(carriers, (std::vector<NodeId>{0, 1, 3, 4}));
  EXPECT_NE(fabric.tree.Plane(3), fabric.tree.Plane(4));
}

TEST(Tree, HasItsLeavesOnTheLevelWithTheMostHosts) {
  const Topology topology = TwoLevels(3, {2, 2, 2, 0, 0});
  EXPECT_EQ(Ranked(topology).tree.leaf_level(), 0);
  EXPECT_EQ(Ranked(topology, {0, 1}).tree.leaf_level(), 2);
}

TEST(Tree, HasACableWithinALevelNeitherAboveNorBelow) {
  const Ranked fabric(TwoLevels(4, {2, 2, 2, 2, 0, 0}, {{0, 1}}));
  EXPECT_EQ(fabric.tree.up(0).size(), 2);
  EXPECT_EQ(fabric.tree.down(0).size(), 0);
}

// By switch: the cables to `to`, descending if that is possible and else climbing first.
struct Distances {
  static constexpr int kFar = 1000;

  Distances(const Tree& tree, NodeId to) : cables(tree.size(), kFar), above(tree.size()) {
    cables[to] = 0;
    for (const bool descending : {true, false}) {
      for (int round = 0; round < tree.level_count(); ++round) {
        for (const PortGroup& group : tree.groups()) {
          const int rise = tree.level(group.far) - tree.level(group.near);
          if (descending ? rise >= 0 : rise <= 0 || above[group.near]) continue;
          cables[group.near] = std::min(cables[group.near], cables[group.far] + 1);
        }
      }
      for (NodeId at = 0; descending && at < tree.size(); ++at) above[at] = cables[at] < kFar;
    }
  }

  std::vector<int> cables;
  std::vector<uint8_t> above;
};

std::vector<PortNum> PortsOnAShortestPath(const Tree& tree, const Distances& distances, NodeId at) {
  std::set<PortNum> ports;
  for (const PortGroup& group : distances.above[at] ? tree.down(at) : tree.up(at)) {
    if (distances.above[at] && !distances.above[group.far]) continue;
    if (distances.cables[group.far] + 1 != distances.cables[at]) continue;
    for (const PortId port : group.ports) ports.insert(tree.topology().port(port).number);
  }
  return {ports.begin(), ports.end()};
}

TEST(UpDownPaths, AreTheShortestThatClimbAndThenDescend) {
  ForEachSmallTree([](const Ranked& fabric, Random&) {
    const UpDownPaths& paths = fabric.paths;
    for (NodeId to = 0; to < fabric.tree.size(); ++to) {
      const Distances distances(fabric.tree, to);
      std::vector<Reach> reach;
      for (NodeId at = 0; at < fabric.tree.size(); ++at) {
        reach.push_back(
            std::min<int>(2 * distances.cables[at] + !distances.above[at], kOutOfReach));
        const std::vector<PortNum> ports = PortsOnAShortestPath(fabric.tree, distances, at);
        ASSERT_EQ(PortsThatLead(paths, at, to), ports) << at << " to " << to;
        ASSERT_EQ(paths.choices(at)[to], ports.size());
        ASSERT_EQ(std::ranges::count(ports, paths.any_port(at)[to]), !ports.empty());
        ASSERT_EQ(paths.any_port(at)[to] == kNoRoute, ports.empty());
        ASSERT_FALSE(paths.Leads(at, kNoRoute, to));
      }
      ASSERT_EQ(paths.Towards(to), reach);
    }
  });
}

// Runs of LIDs of every length to 20, in no order, and with idle columns between some.
std::vector<Lid> RunsOfLids() {
  std::vector<Lid> lids;
  for (unsigned size = 1; size <= 20; ++size) {
    for (unsigned i = 0; i < size; ++i) lids.push_back(Lid{1} + (size * 7 % 20 * 25 + i));
    if (size % 3 == 0) lids.push_back(kNoLid);
  }
  return lids;
}

TEST(LidColumns, CopyEachColumnFromAndToItsLid) {
  const std::vector<Lid> lids = RunsOfLids();
  std::vector<PortNum> table(512), row(lids.size()), written(512), expected(512);
  for (size_t lid = 0; lid < table.size(); ++lid) table[lid] = lid % 251 + 1;
  LidColumns(lids).Read(table, row);
  LidColumns(lids).Write(row, written);
  for (size_t column = 0; column < lids.size(); ++column) {
    const unsigned lid = Raw(lids[column]);
    EXPECT_EQ(row[column], lid == 0 ? kNoRoute : table[lid]);
    if (lid != 0) expected[lid] = table[lid];
  }
  EXPECT_EQ(written, expected);
}

}  // namespace
}  // namespace ibverify::routing
