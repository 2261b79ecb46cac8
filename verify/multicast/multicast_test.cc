#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/shapes.h"
#include "src/fabric/multicast/membership.h"
#include "src/fabric/multicast/multicast_tables.h"
#include "verify/multicast/area.h"

namespace ibverify {
namespace {

using testing::HasSubstr;

// Leaves 0 to 2 have two hosts on ports 1 and 2, and spines 3 and 4 on ports 3
// and 4. One group joins H0 and H2 through spine 3.
class Multicast : public testing::Test {
 protected:
  Multicast() {
    fabric.topology = AssignLids(Pgft({{2, 3}, {1, 2}}));
    Set(kFirstMlid, {{0, 1}, {0, 3}, {3, 1}, {3, 2}, {1, 3}, {1, 1}});
    AddGroup("ff12:401b:ffff::1", kFirstMlid, {0, 2});
  }

  void Set(Mlid mlid, const std::vector<MftBit>& bits) {
    for (const MftBit bit : bits) tables.Set(mlid, bit);
  }
  void AddGroup(std::string_view mgid, Mlid mlid, const std::vector<size_t>& hosts = {0}) {
    Group& group = membership->groups.emplace_back(Group{*ParseGid(mgid), mlid});
    for (const size_t host : hosts) group.members.push_back({fabric.topology.hosts()[host]});
    membership->Sort();
  }
  // Everything goes up to spine 3, except from leaf 1 to leaf 0 and from 0 to 1.
  void RouteUnicast() {
    UnicastTables& routes = fabric.unicast.emplace(5, fabric.topology.top_lid());
    for (size_t host = 0; host < 6; ++host) {
      const Lid lid = fabric.topology.port(fabric.topology.hosts()[host]).lid;
      for (NodeId leaf = 0; leaf < 3; ++leaf) {
        routes.Set(leaf, lid, leaf == host / 2 ? 1 + host % 2 : leaf + host / 2 == 1 ? 4 : 3);
      }
      for (const NodeId spine : {3, 4}) routes.Set(spine, lid, 1 + host / 2);
    }
  }
  // Each turns from down to up at one leaf, which is safe alone.
  void AddTreeThroughLeaf(NodeId leaf) {
    const Mlid mlid = MlidAt(1 + leaf);
    const PortNum to_leaf = 1 + leaf;
    Set(mlid, {{3, 0}, {3, to_leaf}, {leaf, 3}, {leaf, 4}, {4, to_leaf}, {4, 0}});
    membership.reset();
  }

  Result Judge(std::string_view id) const {
    Evidence evidence;
    evidence.fabric = fabric;
    evidence.Attach(tables);
    if (membership) evidence.Attach(*membership);
    const Area area = MulticastArea();
    return std::ranges::find(area.requirements, id, &Requirement::id)->check(Subject(evidence));
  }

  Fabric fabric;
  MulticastTables tables;
  std::optional<Membership> membership{std::in_place};
};

MATCHER_P2(Fails, violations, text, "") {
  const std::string first = arg.witnesses.empty() ? arg.reason : arg.witnesses.front().text;
  *result_listener << arg.violations << " violations: " << first;
  return arg.status == Status::kFail && arg.violations == static_cast<uint64_t>(violations) &&
         first.find(text) != std::string::npos;
}

TEST_F(Multicast, ASoundTreePassesEverything) {
  RouteUnicast();
  for (const Requirement& requirement : MulticastArea().requirements) {
    EXPECT_EQ(Judge(requirement.id).status, Status::kPass) << requirement.id;
  }
}

TEST_F(Multicast, AMissingBitIsOneFaultOfDelivery) {
  tables.Clear(kFirstMlid, {1, 1});
  EXPECT_THAT(Judge("mcast.delivers"), Fails(1, "H2 port 1 gets nothing on 0xC000"));
  EXPECT_EQ(Judge("mcast.minimal-tree").status, Status::kPass);
}

TEST_F(Multicast, ALinkThatIsNotActiveCarriesNothing) {
  const PortId uplink = fabric.topology.PortOf(0, 3);
  fabric.topology = fabric.topology.Edited(
      [&](auto, std::span<Port> ports) { ports[uplink].state = PortState::kInit; });
  EXPECT_THAT(Judge("mcast.delivers"), Fails(2, "never reach"));
}

TEST_F(Multicast, ABitOnAnUncabledPortIsSpare) {
  Set(kFirstMlid, {{0, 2}, {0, 99}});
  fabric.topology = fabric.topology.Unplugged(std::vector{fabric.topology.PortOf(0, 2)});
  EXPECT_THAT(Judge("mcast.minimal-tree"), Fails(2, "L1_0 port 2, which has no cable"));
}

TEST_F(Multicast, AnMlidWithoutAGroupIsSpare) {
  Set(Mlid{0xFFFE}, {{0, 1}, {0, 2}});
  EXPECT_THAT(Judge("mcast.minimal-tree"), Fails(2, "belongs to no group"));
}

TEST_F(Multicast, WithoutMembersOnlyWhatTheTreesShowIsJudged) {
  membership.reset();
  EXPECT_EQ(Judge("mcast.delivers").status, Status::kSkipped);
  EXPECT_EQ(Judge("mcast.minimal-tree").status, Status::kSkipped);
  Set(kFirstMlid, {{3, 3}, {2, 3}});
  EXPECT_THAT(Judge("mcast.minimal-tree"), Fails(1, "reaches L1_2"));
}

TEST_F(Multicast, ASecondSpineMakesACycle) {
  Set(kFirstMlid, {{0, 4}, {4, 1}, {4, 2}, {1, 4}});
  EXPECT_THAT(Judge("mcast.loop-free"), Fails(1, "cycle of 4 cables"));
  EXPECT_THAT(Judge("mcast.delivers"), Fails(2, "more than once"));
}

TEST_F(Multicast, TreesAndRoutesCanLoopTogetherThoughNeitherDoesAlone) {
  AddTreeThroughLeaf(0);
  AddTreeThroughLeaf(1);
  EXPECT_EQ(Judge("mcast.credit-loop-free").status, Status::kSkipped);
  RouteUnicast();
  const Result result = Judge("mcast.credit-loop-free");
  ASSERT_THAT(result, Fails(2, "4 links"));
  EXPECT_THAT(result.witnesses[0].steps, testing::Contains(HasSubstr("the tree of 0xC001")));
}

TEST_F(Multicast, AGroupOnItsOwnSlClosesNoLoop) {
  AddTreeThroughLeaf(0);
  AddTreeThroughLeaf(1);
  RouteUnicast();
  fabric.path_sls.emplace(fabric.topology);
  for (const PortId source : fabric.topology.hosts()) {
    for (Lid lid{1}; lid <= fabric.topology.top_lid(); lid = lid + 1)
      fabric.path_sls->Add(source, lid, 1);
  }
  EXPECT_EQ(Judge("mcast.credit-loop-free").status, Status::kFail);
  membership = {.groups = {{.mlid = Mlid{0xC001}, .sl = 1}}, .members_known = false};
  EXPECT_EQ(Judge("mcast.credit-loop-free").status, Status::kPass);
}

TEST_F(Multicast, SolicitedNodeGroupsShareOnlyWithinTheirClass) {
  AddGroup("ff12:601b:ffff::1:ff00:1", Mlid{0xC001});
  AddGroup("ff12:601b:ffff::1:ff00:2", Mlid{0xC001});
  AddGroup("ff12:601b:8001::1:ff00:1", Mlid{0xC002});
  EXPECT_EQ(Judge("snm.shared-mlid").status, Status::kPass);
  AddGroup("ff15:601b:8001::1:ff00:1", Mlid{0xC002});
  EXPECT_THAT(Judge("snm.shared-mlid"), Fails(2, "scope 5"));
  AddGroup("ff12:601b:ffff::3:ff00:1", Mlid{0xC001});
  EXPECT_THAT(Judge("snm.shared-mlid"), Fails(4, "not solicited-node"));
}

TEST_F(Multicast, UnconsolidatedGroupsOnlyWarn) {
  AddGroup("ff12:601b:ffff::1:ff00:1", Mlid{0xC001});
  AddGroup("ff12:601b:ffff::1:ff00:2", Mlid{0xC002});
  EXPECT_EQ(Judge("snm.shared-mlid").status, Status::kWarn);
}

}  // namespace
}  // namespace ibverify
