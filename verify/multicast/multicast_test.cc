#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/shapes.h"
#include "src/fabric/multicast/membership.h"
#include "src/fabric/multicast/multicast_tables.h"
#include "src/fabric/topology_builder.h"
#include "verify/evidence/testing.h"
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
  void PutEveryPathOnSl0() {
    fabric.path_sls.emplace(fabric.topology);
    for (const PortId source : fabric.topology.hosts()) {
      for (Lid lid{1}; lid <= fabric.topology.top_lid(); lid = lid + 1)
        fabric.path_sls->Add(source, lid, 1);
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
    return ResultsOf(MulticastArea(), evidence).at(std::string(id));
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
  PutEveryPathOnSl0();
  EXPECT_EQ(Judge("mcast.credit-loop-free").status, Status::kFail);
  membership = {.groups = {{.mlid = Mlid{0xC001}, .sl = 1}}, .members_known = false};
  EXPECT_EQ(Judge("mcast.credit-loop-free").status, Status::kPass);
}

TEST_F(Multicast, ATreeHoldsTheLaneOfThePortThatItsPacketsCameInBy) {
  AddTreeThroughLeaf(0);
  AddTreeThroughLeaf(1);
  RouteUnicast();
  PutEveryPathOnSl0();
  const auto with_vl_1_where = [&](auto chosen) {
    fabric.sl2vl.emplace(fabric.topology);
    for (PortId output = 0; output < fabric.topology.switch_port_count(); ++output) {
      for (PortNum input = 0; input <= 4; ++input) {
        const bool on_vl_1 = chosen(input, fabric.topology.port(output).number);
        fabric.sl2vl->Set(input, output, VlMap{on_vl_1 ? 1U : 0U});
      }
    }
    return Judge("mcast.credit-loop-free");
  };
  // No packet leaves by the port that it came in by. Those of these trees come in by port 0.
  EXPECT_THAT(with_vl_1_where([](int input, int output) { return input == output; }),
              Fails(2, "4 links"));
  EXPECT_EQ(with_vl_1_where([](int input, int) { return input == 0; }).status, Status::kPass);
  // A host of leaf 2 joins on the other lane, which leaves the first one in use.
  Set(Mlid{0xC001}, {{3, 3}, {2, 3}, {2, 1}});
  EXPECT_THAT(with_vl_1_where([](int input, int output) { return input == 3 && output == 1; }),
              Fails(2, "4 links"));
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

TEST_F(Multicast, SummariesCountWhatWasChecked) {
  RouteUnicast();
  AddGroup("ff12:601b:ffff::1:ff00:1", Mlid{0xC001});
  AddGroup("ff12:601b:ffff::1:ff00:2", Mlid{0xC001});
  EXPECT_EQ(Judge("mcast.delivers").summary,
            "2 member pairs in 3 groups, each served exactly once");
  EXPECT_EQ(Judge("mcast.loop-free").summary, "a cycle in none of 1 tree");
  EXPECT_EQ(Judge("mcast.minimal-tree").summary, "none of 6 MFT bits spare");
  EXPECT_EQ(Judge("mcast.minimal-tree").advice, "");
  EXPECT_EQ(Judge("mcast.credit-loop-free").summary,
            "no credit loop with 1 tree added to the routes");
  EXPECT_EQ(Judge("snm.shared-mlid").summary, "2 solicited-node groups on 1 MLID");
  AddGroup("ff12:601b:ffff::1:ff00:3", Mlid{0xC002});
  EXPECT_EQ(Judge("snm.shared-mlid").violations, 1);
  EXPECT_THAT(Judge("snm.shared-mlid").advice, HasSubstr("consolidate_ipv6_snm_req"));
  tables = {};
  membership.reset();
  EXPECT_EQ(Judge("mcast.minimal-tree").summary, "there are no multicast trees");
}

TEST_F(Multicast, EachSpareBitIsNamedWithItsCause) {
  const auto with_bit = [&](MftBit bit) {
    tables.Set(kFirstMlid, bit);
    const Result result = Judge("mcast.minimal-tree");
    tables.Clear(kFirstMlid, bit);
    return result;
  };
  EXPECT_THAT(with_bit({0, 0}), Fails(1, "L1_0 port 0, but the switch is no member"));
  EXPECT_THAT(with_bit({0, 2}), Fails(1, "reaches H1 port 1 from L1_0 port 2, but that is no"));
  EXPECT_THAT(with_bit({3, 3}), Fails(1, "but no member lies that way"));
  EXPECT_THAT(with_bit({3, 3}).advice, HasSubstr("stale opensm-sa.dump"));
  EXPECT_EQ(with_bit({3, 3}).witnesses.at(0).key, "ff12:401b:ffff::1 0x0002c90000200003/3");
  const PortId spare = fabric.topology.PortOf(0, 4);
  fabric.topology = fabric.topology.Edited(
      [&](auto, std::span<Port> ports) { ports[spare].state = PortState::kInit; });
  EXPECT_THAT(with_bit({0, 4}), Fails(1, "whose link is not Active"));
  membership.reset();
  EXPECT_THAT(with_bit({3, 3}), Fails(1, "but no end port lies that way"));
  EXPECT_EQ(with_bit({3, 3}).advice, "");
}

TEST_F(Multicast, ALostPacketIsTracedFromAnotherMember) {
  membership->groups[0].members.push_back({fabric.topology.hosts()[3]});
  tables.Clear(kFirstMlid, {0, 1});
  tables.Set(kFirstMlid, {1, 2});
  EXPECT_THAT(Judge("mcast.delivers").witnesses.at(0).trace,
              testing::ElementsAre("--from", "0x0002c90000100005", "--to", "0xC000"));
  tables.Set(kFirstMlid, {0, 1});
  tables.Clear(kFirstMlid, {3, 2});
  EXPECT_THAT(Judge("mcast.delivers"),
              Fails(2, "from H0 port 1 never reach H2 port 1 and 1 other member"));
  EXPECT_EQ(Judge("mcast.delivers").summary, "2 of 6 member pairs not served exactly once");
}

TEST_F(Multicast, EveryTurnOfALoopNamesItsCause) {
  AddTreeThroughLeaf(0);
  AddTreeThroughLeaf(1);
  RouteUnicast();
  for (const Witness& loop : Judge("mcast.credit-loop-free").witnesses) {
    EXPECT_THAT(loop.steps, testing::Each(HasSubstr(", as ")));
  }
}

TEST_F(Multicast, ATreeIsNotBlamedForATurnThatNoneOfItsPacketsTakes) {
  tables = {};
  // It has the bit from leaf 0 up to spine 3, but only leaf 2 sends that way.
  Set(kFirstMlid, {{0, 3}, {2, 1}, {2, 3}, {3, 2}, {1, 1}});
  Set(Mlid{0xC004}, {{0, 1}, {0, 3}, {3, 1}, {3, 2}, {1, 3}, {1, 1}});
  AddTreeThroughLeaf(0);
  AddTreeThroughLeaf(1);
  RouteUnicast();
  const Result result = Judge("mcast.credit-loop-free");
  ASSERT_THAT(result, Fails(2, "4 links"));
  for (const Witness& loop : result.witnesses) {
    EXPECT_THAT(loop.steps, testing::Contains(HasSubstr("the tree of 0xC004")));
  }
}

TEST_F(Multicast, SendersThatReachEachOtherShareAWitness) {
  membership->groups[0].members.push_back({fabric.topology.hosts()[4]});
  Set(kFirstMlid, {{2, 1}, {2, 3}});
  EXPECT_THAT(Judge("mcast.delivers"),
              Fails(2, "from H0 port 1 and 1 other member never reach H4 port 1"));
}

TEST_F(Multicast, EveryMlidIsJudgedForDelivery) {
  AddGroup("ff12:401b:ffff::2", Mlid{0xC001}, {0, 1});
  AddGroup("ff12:401b:ffff::3", Mlid{0xC002}, {2, 3});
  EXPECT_THAT(Judge("mcast.delivers"), Fails(4, "gets nothing on 0xC001"));
}

TEST_F(Multicast, AdaptersCabledToEachOtherReachOnlyEachOther) {
  TopologyBuilder pairs;
  for (const uint64_t guid : {1, 3}) {
    pairs.AddCable({.node = {Guid{guid}}, .number = 1}, {.node = {Guid{guid + 1}}, .number = 1});
  }
  fabric.topology = AssignLids(pairs.Build());
  tables = {};
  membership.emplace();
  AddGroup("ff12:401b:ffff::1", kFirstMlid, {0, 1});
  EXPECT_EQ(Judge("mcast.delivers").status, Status::kPass);
  AddGroup("ff12:401b:ffff::2", Mlid{0xC001}, {0, 2});
  EXPECT_THAT(Judge("mcast.delivers"), Fails(2, "never reach"));
}

TEST_F(Multicast, AnMlidWhoseMembersAreNotAllKnownIsNoPassAndHidesNoOther) {
  Set(Mlid{0xC001}, {{0, 1}, {0, 2}});
  membership->incomplete = {Mlid{0xC001}};
  EXPECT_THAT(Judge("mcast.minimal-tree").reason, HasSubstr("of 1 MLID, the first being 0xC001"));
  Set(kFirstMlid, {{0, 2}});
  EXPECT_THAT(Judge("mcast.minimal-tree"), Fails(1, "0xC000 reaches H1"));
}

TEST_F(Multicast, ALoopThroughOneOfSeveralPrivateTablesIsNotCertain) {
  RouteUnicast();
  fabric.groups.resize(5);
  const std::span<const PortNum> row = fabric.unicast->row(2);
  fabric.groups[2].further_tables = {{.static_ports = {row.begin(), row.end()}}};
  EXPECT_NE(Judge("mcast.credit-loop-free").status, Status::kSkipped);
  AddTreeThroughLeaf(0);
  AddTreeThroughLeaf(1);
  EXPECT_THAT(Judge("mcast.credit-loop-free").reason, HasSubstr("several private tables"));
}

TEST(MulticastFiles, AreJudgedAsFarAsTheyGo) {
  const std::string group =
      "MCMemberRecord group dump:\nMGID....ff12:601b:ffff::1:ff00:1\nMlid....0xC001\n"
      "pkey....0xFFFF\nSL....0x0\n";
  const auto judge = [](const Files& files) {
    return ResultsOf(MulticastArea(), EvidenceOf(MulticastArea(), files));
  };
  EXPECT_EQ(judge({{"groups", group}})["snm.shared-mlid"].status, Status::kPass);
  EXPECT_EQ(judge({{"opensm.mcfdbs", ""}})["snm.shared-mlid"].status, Status::kSkipped);
  EXPECT_EQ(judge({{"opensm.mcfdbs", ""}})["mcast.loop-free"].status, Status::kSkipped);
}

}  // namespace
}  // namespace ibverify
