// route.adaptive-groups, on groups set by hand.
#include <gmock/gmock.h>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/shapes.h"
#include "src/fabric/generate/wiring.h"
#include "verify/forwarding/testing.h"
#include "verify/routing/testing.h"

namespace ibverify {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::SizeIs;
using testing::StartsWith;

Result Groups(const Fabric& fabric) { return JudgeRouting(fabric)["route.adaptive-groups"]; }

// Leaves 0 to 2 have hosts on ports 1 and 2, and spines on ports 3 to 5. The hosts have LIDs 1
// to 6.
Topology Tree() { return AssignLids(Pgft({{2, 3}, {1, 3}})); }

// What is wrong with one group in a fabric that has no other; empty if nothing is.
std::string FaultOf(const Topology& topology, NodeId at, unsigned lid,
                    std::initializer_list<PortNum> ports) {
  Fabric fabric = Routed(topology);
  SetGroup(fabric, at, static_cast<Lid>(lid), ports);
  const Result result = Groups(fabric);
  if (result.witnesses.empty()) return result.reason;
  return result.witnesses[0].text.substr(result.witnesses[0].text.find(") ") + 2);
}

TEST(AdaptiveGroups, OfAllShortestPathsPassOnAnyShape) {
  for (const Topology& topology :
       {Pgft({{2, 2, 2, 2}, {1, 2, 2, 2}, {1, 2, 1, 1}}), Torus({3, 4}), Ring(5)}) {
    EXPECT_EQ(Groups(RoutedAdaptively(AssignLids(topology))).summary,
              "every group holds all the best working ports, and no others");
  }
}

TEST(AdaptiveGroups, AreJudgedOnTheirOwnPlane) {
  Fabric fabric = RoutedAdaptively(Doubled(Tree()));
  EXPECT_EQ(Groups(fabric).status, Status::kPass);
  SetGroup(fabric, 6, Lid{3}, {3, 4});
  EXPECT_EQ(Groups(fabric).witnesses.at(0).text,
            "on L1_0', group 9 for lid 3 (H2 port 1) lacks port 5, which is as good");
}

TEST(AdaptiveGroups, OnATreeMayHoldTheUpDownPathsOrAllShortestOnes) {
  // Leaves 0 to 3 have a host each. Leaf 1 joins spines 4 and 5, which is as short as the way over
  // the root, 7, but goes down and up again.
  Wiring wiring;
  for (int n = 0; n < 8; ++n) wiring.AddSwitch("S" + std::to_string(n));
  for (int leaf = 0; leaf < 4; ++leaf) wiring.Connect(leaf, wiring.AddHost());
  for (const auto& [a, b] :
       {std::pair(0, 4), {1, 4}, {1, 5}, {2, 5}, {3, 6}, {4, 7}, {5, 7}, {6, 7}}) {
    wiring.Connect(a, b);
  }
  const Topology topology = AssignLids(wiring.Build());
  EXPECT_EQ(FaultOf(topology, 4, 3, {3}), "");
  EXPECT_EQ(FaultOf(topology, 4, 3, {2, 3}), "");
  EXPECT_EQ(FaultOf(topology, 4, 3, {2}),
            "holds port 2, which is on no best path, and lacks port 3, which is as good");
  // Both uplinks of leaf 1 start an up/down path, but one is longer.
  EXPECT_EQ(FaultOf(topology, 1, 3, {2, 3}), "holds port 2, which is on no best path");
  // Without the root's cable, only the shortest path is left.
  const PortId up = topology.PortOf(4, 3);
  EXPECT_EQ(FaultOf(topology.Unplugged({&up, 1}), 4, 3, {2}), "");
  EXPECT_EQ(FaultOf(topology.Unplugged({&up, 1}), 4, 3, {3}),
            "holds port 3, which has no working link, and lacks port 2, which is as good");

  // A cable between two leaves makes a shorter way, which a tree's engine need not use.
  wiring.Connect(0, 2);
  wiring.Connect(4, 5);
  const Topology shortcuts = AssignLids(wiring.Build());
  EXPECT_EQ(FaultOf(shortcuts, 0, 3, {2}), "");
  EXPECT_EQ(FaultOf(shortcuts, 0, 3, {3}), "");
  EXPECT_EQ(FaultOf(shortcuts, 0, 3, {2, 3}), "holds port 3, which is on no best path");
  EXPECT_EQ(FaultOf(shortcuts, 5, 3, {1, 2}), "holds port 1, which is on no best path");
  EXPECT_EQ(FaultOf(shortcuts, 7, 3, {1, 2}), "holds port 1, which is on no best path");
}

TEST(AdaptiveGroups, MayBeEmptyOnlyWhereThereIsNoChoice) {
  EXPECT_EQ(FaultOf(Tree(), 3, 1, {}), "");
  EXPECT_EQ(FaultOf(Tree(), 0, 1, {}), "");
  EXPECT_EQ(FaultOf(Tree(), 0, 3, {}), "lacks ports 3-5, which are as good");
}

TEST(AdaptiveGroups, OfAHostsOwnSwitchHoldOnlyThatHostsPort) {
  Fabric fabric = Routed(Tree());
  SetGroup(fabric, 0, Lid{2}, {1});
  fabric.groups[0].by_lid[1] = 0;
  EXPECT_THAT(Groups(fabric).witnesses.at(0).text,
              StartsWith("on L1_0, group 0 for lid 2 (H1 port 1) holds port 1,"));
}

TEST(AdaptiveGroups, ThatAreWrongInOneWayAreOneFinding) {
  Fabric fabric = Routed(Tree());
  for (const uint16_t lid : {6, 3, 4}) SetGroup(fabric, 0, Lid{lid}, {1, 3, 4, 9});
  SetGroup(fabric, 0, Lid{5}, {3, 4});
  const Result result = Groups(fabric);
  EXPECT_EQ(result.summary, "4 groups with a port too many or too few");
  ASSERT_THAT(result.witnesses, SizeIs(2));
  const Witness& witness = result.witnesses[0];
  EXPECT_THAT(witness.text, StartsWith("on L1_0, group 1 for lid 3 (H2 port 1) holds port 1,"));
  EXPECT_THAT(witness.text, EndsWith("; the same in 2 more groups"));
  EXPECT_EQ(witness.key, "group 0x0002c90000200000/0 no-nearer 1 down 9 missing 5");
  std::vector<PortNum> ports;
  for (const Place& place : witness.places) ports.push_back(place.port);
  EXPECT_THAT(ports, ElementsAre(0, 1, 5));
}

TEST(AdaptiveGroups, AreShownForTheirLowestLid) {
  const Topology tree = Tree();
  Fabric fabric = Routed(tree.Edited([&](auto, std::span<Port> ports) {
    std::swap(ports[tree.hosts()[2]].lid, ports[tree.hosts()[4]].lid);
  }));
  SetGroup(fabric, 0, Lid{5}, {3});
  fabric.groups[0].by_lid[3] = 0;
  EXPECT_THAT(Groups(fabric).witnesses.at(0).text, StartsWith("on L1_0, group 0 for lid 3 (H4"));
}

TEST(AdaptiveGroups, AreFoundAmongAnyOfManyLids) {
  Fabric fabric = Routed(AssignLids(Pgft({{3, 3}, {1, 2}}), 7));
  SetGroup(fabric, 0, fabric.topology.top_lid(), {4});
  EXPECT_EQ(Groups(fabric).violations, 1);
}

TEST(AdaptiveGroups, AreNotJudgedWhereTheyAreUnusedOrOnlyPartlyKnown) {
  const Topology tree = Tree();
  EXPECT_EQ(FaultOf(tree, 0, Raw(tree.top_lid()), {1}), "no entry for a host uses a group");
  const Topology host_down = tree.Edited(
      [&](auto, std::span<Port> ports) { ports[tree.hosts()[2]].state = PortState::kInit; });
  EXPECT_EQ(FaultOf(host_down, 0, 3, {1}), "no entry for a host uses a group");
  Fabric fabric = Routed(tree);
  SetGroup(fabric, 0, Lid{3}, {3, 4, 5});
  fabric.modes.assign(6, {.adaptive_sls = 1});
  EXPECT_THAT(Groups(fabric).reason, EndsWith("whose groups are not given"));
  SetGroup(fabric, 0, Lid{4}, {3});
  EXPECT_EQ(Groups(fabric).status, Status::kWarn);
  fabric.groups[0].further_tables.resize(1);
  EXPECT_THAT(Groups(fabric).reason, EndsWith("use longer paths on purpose"));
}

}  // namespace
}  // namespace ibverify
