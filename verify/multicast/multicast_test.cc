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

class MulticastFinding : public Multicast {
 protected:
  std::vector<std::string> PlacesOf(const Witness& witness) const {
    const Topology& topology = fabric.topology;
    std::vector<std::string> names;
    names.reserve(witness.places.size());
    for (const auto& [node, port] : witness.places) {
      names.push_back(topology.PortName(topology.PortOf(topology.FindNode(node), port)));
    }
    return names;
  }
  std::string HostKey(size_t host) const {
    return fabric.topology.PortKey(fabric.topology.hosts()[host]);
  }
};

TEST_F(MulticastFinding, OfDeliveryIsKeyedByItsGroupAndMembers) {
  tables.Clear(kFirstMlid, {3, 2});
  const Result result = Judge("mcast.delivers");
  EXPECT_EQ(result.witnesses.at(0).key,
            "ff12:401b:ffff::1 " + HostKey(0) + " never reach " + HostKey(2));
  EXPECT_THAT(PlacesOf(result.witnesses.at(0)), testing::ElementsAre("H0 port 1", "H2 port 1"));
  EXPECT_EQ(MetricOf(result, "pairs"), 2);
  EXPECT_EQ(MetricOf(result, "groups"), 1);
  tables.Clear(kFirstMlid, {1, 1});
  const Witness lacking = Judge("mcast.delivers").witnesses.at(0);
  EXPECT_EQ(lacking.key, "ff12:401b:ffff::1 " + HostKey(2));
  EXPECT_THAT(PlacesOf(lacking), testing::ElementsAre("L1_1 port 1"));
  EXPECT_EQ(lacking.trace.at(1), "0x0002c90000100001");
}

TEST_F(MulticastFinding, OfACycleGoesRoundItCableByCable) {
  Set(kFirstMlid, {{0, 4}, {4, 1}, {4, 2}, {1, 4}});
  const Result result = Judge("mcast.loop-free");
  EXPECT_EQ(result.summary, "a cycle in 1 of 1 tree");
  EXPECT_EQ(MetricOf(result, "trees"), 1);
  const Witness& cycle = result.witnesses.at(0);
  ASSERT_EQ(cycle.places.size(), 4);
  const Topology& topology = fabric.topology;
  std::string key = "ff12:401b:ffff::1";
  for (size_t step = 0; step < 4; ++step) {
    const auto [node, number] = cycle.places[step];
    const PortId exit = topology.PortOf(topology.FindNode(node), number);
    EXPECT_EQ(topology.Neighbour(exit), topology.FindNode(cycle.places[(step + 1) % 4].node));
    EXPECT_EQ(cycle.steps.at(step),
              topology.PortName(exit) + " to " + topology.PortName(topology.port(exit).peer));
    key += " " + topology.PortKey(exit);
  }
  EXPECT_EQ(cycle.key, key);
}

TEST_F(MulticastFinding, OfAnMlidWithoutAGroupIsKeyedByTheMlid) {
  Set(Mlid{0xC007}, {{1, 1}});
  const Result result = Judge("mcast.minimal-tree");
  EXPECT_EQ(result.witnesses.at(0).key, "0xC007");
  EXPECT_EQ(result.summary, "1 of 7 MFT bits spare");
  EXPECT_EQ(MetricOf(result, "bits"), 7);
}

TEST_F(Multicast, AMemberThatIsUnpluggedNeitherSendsNorReceives) {
  membership->groups[0].members.push_back({fabric.topology.hosts()[3]});
  fabric.topology = fabric.topology.Unplugged(std::vector{fabric.topology.PortOf(1, 2)});
  EXPECT_THAT(Judge("mcast.delivers"), Fails(4, "never reach"));
  EXPECT_EQ(Judge("mcast.minimal-tree").status, Status::kPass);
}

TEST_F(Multicast, ATreeWhoseSlIsDroppedClosesNoLoop) {
  AddTreeThroughLeaf(0);
  AddTreeThroughLeaf(1);
  RouteUnicast();
  PutEveryPathOnSl0();
  const auto where_leaf_0_turns_on = [&](uint64_t vl) {
    fabric.sl2vl.emplace(fabric.topology);
    for (PortId output = 0; output < fabric.topology.switch_port_count(); ++output) {
      for (PortNum input = 0; input <= 4; ++input) fabric.sl2vl->Set(input, output, VlMap{0});
    }
    fabric.sl2vl->Set(3, fabric.topology.PortOf(0, 4), VlMap{vl});
    fabric.sl2vl->Set(4, fabric.topology.PortOf(0, 3), VlMap{vl});
    return Judge("mcast.credit-loop-free").violations;
  };
  EXPECT_EQ(where_leaf_0_turns_on(0), 2);
  EXPECT_EQ(where_leaf_0_turns_on(15), 0);
}

TEST_F(Multicast, WithoutTreesThereIsNoLoopToLookFor) {
  tables = {};
  RouteUnicast();
  EXPECT_EQ(Judge("mcast.loop-free").summary, "there are no multicast trees");
  EXPECT_EQ(Judge("mcast.credit-loop-free").reason, "there are no multicast trees");
}

TEST_F(Multicast, GroupsWithoutTheirMembersShowNoDelivery) {
  membership->members_known = false;
  EXPECT_EQ(Judge("mcast.delivers").status, Status::kSkipped);
  EXPECT_THAT(Judge("mcast.minimal-tree").reason, HasSubstr("no branch is a dead end"));
}

TEST_F(Multicast, EveryFixedPartOfAnMgidMakesItSolicitedNode) {
  for (const char* mgid :
       {"ff32:601b:ffff::1:ff00:2", "ff12:401b:ffff::1:ff00:2", "ff12:601b:ffff:1:0:1:ff00:2",
        "ff12:601b:ffff:0:1:1:ff00:2", "ff12:601b:ffff::ff00:2", "ff12:601b:ffff::1:fe00:2"}) {
    membership.emplace();
    AddGroup("ff12:601b:ffff::1:ff00:1", Mlid{0xC001});
    AddGroup(mgid, Mlid{0xC001});
    const Result result = Judge("snm.shared-mlid");
    EXPECT_THAT(result, Fails(1, "(not solicited-node)")) << mgid;
    EXPECT_EQ(result.summary, "1 of 1 solicited-node group wrongly shared");
    EXPECT_EQ(result.advice, "");
  }
}

TEST_F(Multicast, GroupsOutsideTheFullestMlidOfTheirClassAreCounted) {
  for (unsigned group = 0; const unsigned mlid : {1, 2, 2, 2, 3}) {
    AddGroup(fmt::format("ff12:601b:8001::1:ff00:{}", ++group), MlidAt(mlid));
  }
  const Result result = Judge("snm.shared-mlid");
  EXPECT_EQ(result.violations, 2);
  EXPECT_EQ(result.witnesses.at(0).text,
            "5 groups of P_Key 0x8001, scope 2 take 3 MLIDs where one would do");
  EXPECT_EQ(MetricOf(result, "mlids"), 3);
}

TEST(MulticastFiles, AreHeldAgainstATopologyWithoutPlanes) {
  const Area area = MulticastArea();
  const auto judge = [&](std::optional<uint8_t> plane) {
    Reading reading = ReadDocuments(
        "opensm.mcfdbs", "\nSwitch 0x0002c90000200000\nLID    : Out Port(s)\n0xC000 : 0x001 \n",
        area.formats);
    std::string dump =
        "MC Group 0xc000 : mgid=0xff12401bffff0000:0x0000000000000001 mlid=0xc000 pkey=0xffff "
        "sl_flow_hop=0x00000000 scope_state=0x21 proxy_join=0x0\n\n";
    for (const char* guid : {"0x0002c90000100001", "0x0002c90000100003"}) {
      dump += fmt::format(
          "mcm_port: port_gid=0xfe80000000000000:{} scope_state=0x21 proxy_join=0x0\n\n", guid);
    }
    reading.documents.Append(ReadDocuments("opensm-sa.dump", dump, area.formats).documents);
    Evidence evidence;
    evidence.sources = reading.sources;
    if (plane) {
      evidence.fabric = {.topology =
                             Pgft({{2, 2}, {1, 1}}).Edited([&](auto, std::span<Port> ports) {
                               for (Port& port : ports) port.plane = *plane;
                             })};
    }
    area.assemble(reading.documents, evidence);
    return ResultsOf(area, evidence).at("mcast.delivers");
  };
  EXPECT_THAT(judge(0), Fails(1, "H1 port 1 gets nothing"));
  EXPECT_THAT(judge(0).asked_by, testing::IsEmpty());
  EXPECT_EQ(judge(1).reason, "which XDR planes a member uses is not known");
  EXPECT_THAT(judge(std::nullopt).reason, HasSubstr("needs a topology"));
  EXPECT_THAT(judge(std::nullopt).asked_by, testing::ElementsAre(HasSubstr("opensm.mcfdbs")));
}

TEST_F(Multicast, TreesCanLoopWithoutAnyRouteButOnlyWherePacketsEnterThem) {
  tables = {};
  // From leaf 0 over spine 3, leaf 1 and spine 4, and back.
  Set(Mlid{0xC001}, {{0, 3}, {3, 2}, {1, 4}, {4, 1}});
  membership.reset();
  EXPECT_EQ(Judge("mcast.credit-loop-free").status, Status::kSkipped);
  Set(Mlid{0xC001}, {{0, 1}});
  const Result result = Judge("mcast.credit-loop-free");
  EXPECT_THAT(result, Fails(1, "4 links"));
  EXPECT_THAT(result.advice, HasSubstr("assumes one VL"));
}

TEST_F(Multicast, RoutesThatAreNotAllKnownGiveNoPassOnCreditLoops) {
  RouteUnicast();
  fabric.adaptive_routing = "AR_INFO";
  EXPECT_EQ(Judge("mcast.credit-loop-free").status, Status::kWarn);
  fabric.modes.resize(5);
  fabric.modes[1].private_tables = true;
  EXPECT_EQ(Judge("mcast.credit-loop-free").status, Status::kSkipped);
}

}  // namespace
}  // namespace ibverify
