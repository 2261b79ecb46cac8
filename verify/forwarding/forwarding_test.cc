// The parts of the forwarding model that the properties' random fabrics do not reach, and the
// sharing of work that keeps it fast.
#include "verify/forwarding/forwarding.h"

#include <gmock/gmock.h>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/shapes.h"
#include "verify/forwarding/destination_classes.h"
#include "verify/forwarding/port_list.h"
#include "verify/forwarding/testing.h"

namespace ibverify {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;
using testing::UnorderedElementsAre;

// Leaves 0 to 2 have hosts on ports 1 and 2, and spines 3 to 5 on ports 3 to 5. The hosts have LIDs
// 1 to 6.
Topology Tree() { return AssignLids(Pgft({{2, 3}, {1, 3}})); }

TEST(Forwarding, AllowsThePortsOfEveryPrivateTable) {
  Fabric fabric = Routed(Tree());
  SetGroup(fabric, 0, Lid{3}, {4, 9});
  SetGroup(fabric, 0, Lid{1}, {2, 5});
  fabric.groups[0].further_tables = {{{kNoRoute, 1, 2, 5}, {kNoGroup, kNoGroup, kNoGroup, 1}}};
  // Settings do not turn off what a private table may use.
  fabric.modes.assign(6, {.adaptive_sls = 0});
  const Forwarding forwarding(fabric);
  EXPECT_EQ(PortRanges(forwarding.HopsAt(0, Lid{3}).fixed), "3,5");
  EXPECT_EQ(PortRanges(forwarding.HopsAt(0, Lid{3}).adaptive), "2,4");
  EXPECT_EQ(PortRanges(forwarding.HopsAt(0, Lid{4}).From(0)), "3,255");
}

TEST(Forwarding, KnowsWhichTablesTheEvidenceLacks) {
  Fabric fabric = Routed(Tree());
  SetGroup(fabric, 0, Lid{3}, {3, 4});
  fabric.modes.resize(6);
  fabric.modes[0] = {.adaptive_sls = 1, .private_tables = true};
  EXPECT_FALSE(HasUnknownGroups(fabric));
  EXPECT_EQ(SwitchWithUnknownTables(fabric), kNone);
  fabric.modes[5] = fabric.modes[0];
  EXPECT_TRUE(HasUnknownGroups(fabric));
  EXPECT_EQ(SwitchWithUnknownTables(fabric), 5);
}

TEST(Forwarding, EndsAnLmcRangeAtTheLastUnicastLid) {
  const Topology tree = Tree();
  const Fabric fabric{tree.Edited([&](auto, std::span<Port> ports) {
    ports[tree.hosts()[0]].lid = kMaxUnicastLid;
    ports[tree.hosts()[0]].lmc = 1;
  })};
  const std::vector<Destination> all = Forwarding(fabric).Destinations();
  EXPECT_EQ(all.front().lid, kNoLid);
  EXPECT_EQ(all.back().lid, kMaxUnicastLid);
}

TEST(Forwarding, FindsAnAdaptersPortOnAPlaneByItsLid) {
  Fabric fabric{Doubled(Tree())};
  const PortId first = fabric.topology.PortAt(Lid{1});
  const PortId second = first + 1;
  EXPECT_EQ(Forwarding(fabric, 1).OnThisPlane(second), first);
  EXPECT_EQ(Forwarding(fabric, 2).OnThisPlane(first), second);
  EXPECT_EQ(Forwarding(fabric, 2).OnThisPlane(second), second);
  EXPECT_EQ(Forwarding(fabric).OnThisPlane(second), second);
  EXPECT_EQ(Forwarding(fabric, 2).OnThisPlane(fabric.topology.PortOf(0, 0)), kNone);
  EXPECT_THAT(Forwarding(fabric, 2).Destinations(), SizeIs(6 + 6));
  fabric.topology =
      fabric.topology.Edited([&](auto, std::span<Port> ports) { ports[second].lid = Lid{99}; });
  EXPECT_EQ(Forwarding(fabric, 2).OnThisPlane(first), kNone);
}

TEST(VirtualLanes, DependOnArrivalWhereASwitchDropsAnSlOrMapsItInTwoWays) {
  Fabric fabric = Routed(Tree());
  const Topology& topology = fabric.topology;
  Sl2VlTables& tables = fabric.sl2vl.emplace(topology);
  tables.Set(1, topology.PortOf(0, 3), VlMap{0xF00});
  tables.Set(2, topology.PortOf(0, 4), VlMap{0xF001});
  tables.Set(1, topology.PortOf(1, 3), VlMap{0x10});
  tables.Set(3, topology.PortOf(2, 1), VlMap{0x10});  // Towards a host, where no loop passes.
  tables.Set(0, topology.hosts()[0], VlMap{0xF0000});
  tables.Set(0, topology.hosts()[1], VlMap{0xF00000});
  EXPECT_EQ(SlsDroppedAnywhere(fabric), 0b111100);
  EXPECT_THAT(SlsThatDependOnArrival(fabric), ElementsAre(0b1100, 0, 0, 0, 0, 0));
  SetPathSls(fabric, 1);
  EXPECT_THAT(SlsThatDependOnArrival(fabric), ElementsAre(0b1101, 0b10, 0, 0, 0, 0));
}

TEST(VirtualLanes, OnlyAnEndPortHasATableOfItsOwnToSendBy) {
  Fabric fabric = Routed(Tree());
  const PortId host = fabric.topology.hosts()[0];
  const PortId leaf = fabric.topology.PortOf(0, 0);
  fabric.sl2vl.emplace(fabric.topology);
  for (const PortId port : {host, leaf}) fabric.sl2vl->Set(0, port, VlMap{0xF0});
  const Forwarding forwarding(fabric);
  EXPECT_EQ(forwarding.BlameForSending(host, 0b11), Blame(Fault::kManagementVl, host));
  EXPECT_FALSE(forwarding.BlameForSending(host, 0b01));
  EXPECT_FALSE(forwarding.BlameForSending(leaf, 0b11));
}

TEST(BranchGraph, HasOneStateForEachSwitchOfASoundTree) {
  const Fabric fabric = RoutedAdaptively(Tree());
  const Forwarding forwarding(fabric);
  BranchGraph graph(forwarding);
  graph.SetDestination(forwarding.Destinations().front());
  for (const PortId host : fabric.topology.hosts().subspan(1)) graph.Enter(host);
  EXPECT_EQ(graph.size(), 6);
  EXPECT_EQ(graph.order().size(), 6);
  EXPECT_EQ(graph.WorstHop(graph.Enter(fabric.topology.hosts()[2])).exit,
            fabric.topology.PortOf(1, 3));
  EXPECT_THAT(graph.switches_with_turns_back(), IsEmpty());
}

// The LIDs of each adaptive class, as digits.
std::vector<std::string> Classes(const Fabric& fabric, bool ignore_sls = false) {
  const Forwarding forwarding(fabric);
  const DestinationClasses classes(forwarding, forwarding.Destinations(), ignore_sls);
  std::vector<std::string> all;
  size_t count = classes.static_routes.size();
  for (const std::vector<Destination>& members : classes.adaptive) {
    std::string& lids = all.emplace_back();
    for (const Destination& member : members) lids += std::to_string(Raw(member.lid));
    count += members.size();
  }
  EXPECT_EQ(count, forwarding.Destinations().size());
  return all;
}

TEST(DestinationClasses, HoldTheLidsOfALeafThatEverySwitchTreatsAlike) {
  Fabric fabric = RoutedAdaptively(Tree());
  fabric.unicast->Set(1, Lid{2}, 4);
  EXPECT_THAT(Classes(fabric), UnorderedElementsAre("12", "34", "56"));
  SetGroup(fabric, 0, Lid{4}, {3, 4});
  EXPECT_THAT(Classes(fabric), UnorderedElementsAre("12", "3", "4", "56"));
  fabric.unicast->Set(2, Lid{6}, 1);
  EXPECT_THAT(Classes(fabric), UnorderedElementsAre("12", "3", "4", "5", "6"));
}

TEST(DestinationClasses, AreNotSplitByTheSwitchesOfAnotherPlane) {
  Fabric fabric = RoutedAdaptively(Doubled(Tree()));
  fabric.unicast->Set(7, Lid{2}, 4);
  const Forwarding first(fabric, 1);
  EXPECT_THAT(DestinationClasses(first, first.Destinations()).adaptive, SizeIs(3));
}

TEST(DestinationClasses, AreSingleLidsWhereSlsOrPrivateTablesMatter) {
  Fabric fabric = RoutedAdaptively(Tree());
  SetPathSls(fabric, 1);
  EXPECT_THAT(Classes(fabric), SizeIs(6));
  EXPECT_THAT(Classes(fabric, /*ignore_sls=*/true), SizeIs(3));
  fabric.groups[0].further_tables.resize(1);
  EXPECT_THAT(Classes(fabric, /*ignore_sls=*/true), SizeIs(6 + 6));
}

TEST(DestinationClasses, LeaveOutLidsWhoseGroupsGiveNoChoice) {
  Fabric fabric = Routed(Tree());
  SetGroup(fabric, 0, Lid{3}, {3, 9});
  SetGroup(fabric, 0, Lid{4}, {});
  SetGroup(fabric, 0, Lid{5}, {4});
  EXPECT_THAT(Classes(fabric), ElementsAre("5"));
}

TEST(DestinationClasses, NeverMixLeavesInALargeFabric) {
  const Fabric fabric = RoutedAdaptively(AssignLids(Pgft({{6, 7}, {1, 2}}), 6));
  const Forwarding forwarding(fabric);
  size_t lids = 0;
  for (const DestinationClasses classes(forwarding, forwarding.Destinations());
       const std::vector<Destination>& members : classes.adaptive) {
    EXPECT_EQ(members.front().home, members.back().home);
    lids += members.size();
  }
  EXPECT_EQ(lids, 6 * 7 * 64);
}

}  // namespace
}  // namespace ibverify
