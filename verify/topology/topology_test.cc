// The topology.* requirements, and the shapes and dialects that the ring's dumps do not show.
#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>

#include "src/fabric/generate/wiring.h"
#include "src/fabric/topology_builder.h"
#include "verify/cli/scratch.h"
#include "verify/routing/testing.h"
#include "verify/topology/testing.h"

namespace ibverify {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Edits = std::initializer_list<std::pair<absl::string_view, absl::string_view>>;

// A switch cabled to itself, with a dual-port adapter, a router and a SHARP node.
const std::string kOddities = R"(Chassis 1 (guid 0x10)
Switch 41 "S-0000000000000010" # "leaf" enhanced port 0 lid 1 lmc 0
[1][ext 5] "H-0000000000000020"[1](21) # "dual" lid 4 4xXDR s=4 w=2 v=4 e=4
[2](2) "H-0000000000000020"[2] (22) # "dual" lid 8 4xXDR
[3] "R-0000000000000030"[1](31) # "gateway" lid 12 4xXDR
[5] "S-0000000000000010"[6] # "leaf" lid 1 4xNDR
[6] "S-0000000000000010"[5] # "leaf" lid 1 4xNDR
[41] "H-0000000000000018"[1](18) # "Mellanox Technologies Aggregation Node" lid 2 4xHDR
Non-Chassis Nodes
Ca 2 "H-0000000000000020" # "dual"
[1](21) "S-0000000000000010"[1] # lid 4 lmc 1 "leaf" lid 1 4xXDR
[2](22) "S-0000000000000010"[2] # lid 8 lmc 1 "leaf" lid 1 4xXDR
Rt 1 "R-0000000000000030" # "gateway"
[1](31) "S-0000000000000010"[3] # lid 12 lmc 1 "leaf" lid 1 4xXDR
Ca 1 "H-0000000000000018" # "Mellanox Technologies Aggregation Node"
[1](18) "S-0000000000000010"[41] # lid 2 lmc 0 "leaf" lid 1 4xHDR
)";

const std::string kOdditiesTable = R"(Unicast lids [0-13] of switch Lid 1 guid 0x10 ('leaf'):
0x0001 000
0x0002 041
0x0004 001
0x0005 001
0x0008 002
0x0009 002
0x000c 003
0x000d 003
13 lids dumped
)";

const std::string kOdditiesCsv = R"(# A database of ibdiagnet
START_NODES
NodeDesc,NumPorts,NodeType,NodeGUID
"leaf, "the" one",41,2,0x10
"dual",2,1,0x20
"gateway",1,3,0x30
"renamed",1,1,0x18
END_NODES

START_TEMP_SENSING
NodeGUID,CurrentTemperature
0x10,N/A
END_TEMP_SENSING

START_PORTS
NodeGuid,PortGuid,PortNum,LID,LMC,PortState,LinkWidthActv,LinkSpeedActv
0x10,0x10,0,1,0,0,N/A,N/A
0x10,0x10,1,0,0,4,2,16777220
0x10,0x10,2,0,0,4,2,16777220
0x10,0x10,3,0,0,4,2,16777220
0x10,0x10,5,0,0,4,2,2052
0x10,0x10,6,0,0,4,2,2052
0x10,0x10,41,0,0,4,2,1028
0x20,0x21,1,4,1,4,2,16777220
0x20,0x22,2,8,1,4,2,16777220
0x30,0x31,1,12,1,4,2,16777220
0x18,0x18,1,2,0,4,2,1028
END_PORTS

START_SWITCHES
NodeGUID,LinearFDBTop
0x10,13
END_SWITCHES

START_LINKS
NodeGuid1,PortNum1,NodeGuid2,PortNum2
0x10,1,0x20,1
0x10,2,0x20,2
0x10,3,0x30,1
0x10,5,0x10,6
0x10,41,0x18,1
END_LINKS
)";

const std::string kNet = R"(Switch 8 "left"
[1] "a"[1]
[2] "b"[1] w=4
[3] "right"[3]

Switch 8 "right"
[1] "c"[1]
[3] "left"[3]  # a remark

Hca 2 "a"
[1] "left"[1]

Hca 1 "b"
[1] "left"[2]

Hca 1 "c"
[1] "right"[1]
)";

std::string With(const std::string& text, Edits edits) { return absl::StrReplaceAll(text, edits); }

using ibverify::Findings;
Texts Findings(const std::string& id, const std::string& topology) {
  return Findings(JudgeRouting(Files{{"t", topology}})[id]);
}

TEST(Topology, AggregationNodesAreCountedButAreNoHosts) {
  for (const std::string& topology : {kOddities, kOdditiesCsv}) {
    const Evidence evidence = RoutingEvidence({{"t", topology}, {"lft", kOdditiesTable}});
    EXPECT_EQ(evidence.fabric->topology.ca_port_count(), 3);
    EXPECT_EQ(evidence.fabric->topology.cable_count(), 5);
    Results results = JudgeRouting(evidence);
    EXPECT_EQ(MetricOf(results["route.reachable"], "pairs"), 3 * 2 * 2);
    EXPECT_EQ(MetricOf(results["route.switch-reachable"], "routes"), 3 * 2);
    for (const char* id :
         {"route.adaptive-groups", "topology.as-planned", "topology.rails", "topology.symmetric"}) {
      results.erase(id);
    }
    for (const auto& [id, result] : results) EXPECT_EQ(result.status, Status::kPass) << id;
  }
}

TEST(Topology, AMissingRouteToAnAggregationNodeOnlyWarns) {
  Results results =
      JudgeRouting({{"t", kOddities}, {"lft", With(kOdditiesTable, {{"0x0002 041\n", ""}})}});
  EXPECT_EQ(results["route.reachable"].status, Status::kPass);
  EXPECT_EQ(results["route.switch-reachable"].status, Status::kWarn);
  EXPECT_EQ(results["route.switch-reachable"].violations, 3);
}

TEST(Topology, TheLmcIsInferredWhereNoFileGivesIt) {
  const std::string without_lmc = With(kOdditiesCsv, {{",LMC,", ",Other,"}});
  const auto reachable = [&](Edits edits) {
    return JudgeRouting(
        {{"t", without_lmc}, {"lft", With(kOdditiesTable, edits)}})["route.reachable"];
  };
  EXPECT_EQ(MetricOf(reachable({}), "pairs"), 12);
  EXPECT_EQ(reachable({{"0x0005 001\n", ""}, {"0x0009 002\n", ""}}).violations, 4);
  EXPECT_EQ(MetricOf(reachable({{"0x0005 001\n", ""}, {"0x0009 002\n", ""}, {"0x000d 003\n", ""}}),
                     "pairs"),
            6);
}

TEST(DbCsv, AgreesWithIbnetdiscoverOnEveryRate) {
  const Topology topology =
      RoutingEvidence({{"a", kOdditiesCsv}, {"b", kOddities}}).fabric->topology;
  EXPECT_EQ(topology.cable_count(), 5);
  const Topology alone = RoutingEvidence({{"a", kOdditiesCsv}}).fabric->topology;
  EXPECT_EQ(alone.node(0).description, "leaf, \"the\" one");
  EXPECT_EQ(Name(alone.PortsOf(0)[1].rate), "4xXDR");
  EXPECT_EQ(Name(alone.PortsOf(0)[5].rate), "4xNDR");
  EXPECT_EQ(Name(alone.PortsOf(0)[41].rate), "4xHDR");
}

TEST(DbCsv, LinearFdbTopCutsTheTable) {
  const Files files{{"t", With(kOdditiesCsv, {{"0x10,13", "0x10,12"}})}, {"lft", kOdditiesTable}};
  EXPECT_EQ(JudgeRouting(files)["route.reachable"].violations, 2);
}

TEST(DbCsv, DamageIsRefused) {
  const auto refusal = [](Edits edits) { return Refusal({{"t", With(kOdditiesCsv, edits)}}); };
  EXPECT_THAT(refusal({{"END_LINKS\n", ""}}), HasSubstr("t:41: section LINKS is cut short"));
  EXPECT_THAT(refusal({{"END_NODES\n", ""}}), HasSubstr("section NODES is cut short"));
  EXPECT_THAT(refusal({{"0x10,3,0x30,1", "0x10,3,0x30"}}), HasSubstr("t:39: the row has 3 fields"));
  EXPECT_THAT(refusal({{"0x10,3,0x30,1", "0x10,3,0x77,1"}}),
              HasSubstr("t:39: 0x0000000000000077 port 1"));
  EXPECT_THAT(refusal({{"0x10,3,0x30,1", "0x10,300,0x30,1"}}), HasSubstr("'300' is no PortNum1"));
  EXPECT_THAT(refusal({{"NumPorts", "Ports"}}), HasSubstr("no column NumPorts"));
}

TEST(Topology, HostsMayBeCabledBackToBack) {
  Results results = JudgeRouting(Files{{"t",
                                        "CA 1 1 0x11 4x EDR - CA 2 1 0x21 ( 'a' - 'b' )\n"
                                        "CA 2 1 0x21 4x EDR - CA 1 1 0x11 ( 'b' - 'a' )\n"}});
  EXPECT_EQ(results["topology.consistent"].status, Status::kPass);
  EXPECT_EQ(results["route.reachable"].status, Status::kPass);
  EXPECT_EQ(MetricOf(results["route.reachable"], "pairs"), 2);
  EXPECT_EQ(results["route.switch-reachable"].status, Status::kSkipped);
}

TEST(NetFile, GetsTheGuidsThatIbsimWouldGive) {
  const Topology topology = RoutingEvidence({{"t", kNet}}).fabric->topology;
  EXPECT_EQ(topology.NodeName(topology.FindNode(Guid{0x200001})), "right");
  EXPECT_EQ(topology.PortName(topology.FindPort(Guid{0x100004})), "b port 1");
}

TEST(NetFile, IsCheckedAloneButYieldsToADump) {
  Results results = JudgeRouting(Files{{"t", kNet}});
  EXPECT_EQ(results["topology.consistent"].status, Status::kPass);
  EXPECT_EQ(results["topology.link-rate"].status, Status::kSkipped);
  EXPECT_EQ(results["route.reachable"].status, Status::kSkipped);
  EXPECT_EQ(RoutingEvidence({{"a", kNet}, {"b", kOddities}}).fabric->topology.switch_count(), 1);
  EXPECT_THAT(Refusal({{"t", kNet}, {"lft", kOdditiesTable}}),
              HasSubstr("need a topology with LIDs"));
  EXPECT_THAT(Refusal({{"t", kNet.substr(0, kNet.rfind("Hca"))}}),
              HasSubstr("t:7: no node is named \"c\""));
}

TEST(Consistent, NamesEachKindOfFault) {
  const auto faults = [](const std::string& text, Edits edits) {
    return Findings("topology.consistent", With(text, edits));
  };
  EXPECT_THAT(faults(kNet, {{"[1] \"right\"[1]\n", ""}}),
              ElementsAre("right port 1 leads to c port 1, which reports no cable to it"));
  EXPECT_THAT(
      faults(kNet, {{"[2] \"b\"[1]", "[4] \"a\"[1]\n[2] \"b\"[1]"}}),
      ElementsAre(
          "left port 4 is said to lead to a port 1, but there is a cable a port 1 - left port 1"));
  EXPECT_THAT(faults(kNet, {{"[3] \"right\"[3]", ""}, {"[3] \"left\"[3]", ""}}),
              ElementsAre(HasSubstr("to right and its part (1 switch, 1 end port)")));
  EXPECT_THAT(faults(kNet, {{"Hca 1 \"b\"", "caguid=0x100000\nHca 1 \"b\""}}),
              testing::Contains(HasSubstr("shares its GUID")));
  EXPECT_THAT(faults(kOddities, {{"(22)", "(21)"}}), ElementsAre(HasSubstr("both have GUID")));
  EXPECT_THAT(faults(kOddities, {{"lid 8", "lid 5"}}),
              ElementsAre("dual port 1 and dual port 2 both have lid 5"));
  EXPECT_THAT(faults(kOddities, {{"\"dual\" lid 8", "\"dual\" lid 9"}}),
              ElementsAre("dual port 2 has lid 8, but leaf port 2 sees another"));
}

TEST(Consistent, ALiveLinkWithASilentPeerIsAFault) {
  const std::string text = R"(Switch: 0x10 leaf:
 1 1[  ] ==( 4X 10.0 Gbps (FDR10) Active/  LinkUp)==> 2 1[  ] "a" ( )
 1 2[  ] ==(                Down/ Polling)==>             [  ] "" ( )
 1 3[  ] ==( 4X 25.78125 Gbps Initialize/  LinkUp)==>     "Port not available"
CA: a:
 0x21 2 1[  ] ==( 4X 10.0 Gbps (FDR10) Active/  LinkUp)==> 1 1[  ] "leaf" ( )
)";
  EXPECT_THAT(Findings("topology.consistent", text),
              ElementsAre("the link at leaf port 3 is Init, but its far end does not answer"));
  EXPECT_EQ(Name(RoutingEvidence({{"t", text}}).fabric->topology.PortsOf(0)[1].rate), "4xFDR10");
}

TEST(Consistent, NamesAPortWithoutALid) {
  Results results = JudgeRouting(Files{{"t", With(kOddities, {{"lid 12", "lid 65535"}})}});
  EXPECT_EQ(results["topology.consistent"].status, Status::kWarn);
  EXPECT_THAT(Findings(results["topology.consistent"]),
              ElementsAre("gateway port 1 (cabled to leaf port 3) has no LID"));
}

// Two leaves and a spine of two chips each, and on each leaf an adapter with a port on each plane.
Topology TwoPlanes(Speed speed = Speed::kXdr) {
  TopologyBuilder builder;
  std::deque<std::string> names;
  const auto chip = [&](unsigned chassis, unsigned plane, PortNum number) {
    const unsigned lid = 10 * chassis + plane;
    const std::string& name = names.emplace_back(fmt::format("MF0;s{}:Q3400/U{}", chassis, plane));
    return PortFacts{.node = {Guid{lid}, NodeType::kSwitch, name, 8},
                     .number = number,
                     .lid = static_cast<Lid>(lid),
                     .rate = {1, speed}};
  };
  for (const PortNum plane : {1, 2}) {
    for (const PortNum leaf : {1, 2}) {
      builder.AddCable(chip(leaf, plane, 1), {.node = {Guid{100U + leaf}, NodeType::kCa},
                                              .number = plane,
                                              .lid = static_cast<Lid>(leaf)});
      builder.AddCable(chip(leaf, plane, 2), chip(3, plane, leaf));
    }
  }
  for (const unsigned chassis : {1, 2, 3})
    builder.AddCable(chip(chassis, 1, 8), chip(chassis, 2, 8));
  return builder.Build();
}

Result Consistent(Topology topology) {
  return Judge(std::move(topology)).at("topology.consistent");
}

// The port of an adapter that is named by its number, with the cable of switch 1's port `number`.
PortFacts AddHost(TopologyBuilder& builder, PortNum number, unsigned lid, uint8_t lmc = 0) {
  const PortFacts host{
      .node = {Guid{16U * number}, NodeType::kCa, std::string_view("0123").substr(number, 1)},
      .number = 1,
      .lid = static_cast<Lid>(lid),
      .lmc = lmc};
  builder.AddCable(host,
                   {.node = {Guid{1}, NodeType::kSwitch, "leaf"}, .number = number, .lid = Lid{1}});
  return host;
}

TEST(Consistent, ReportsOverlappingLidRangesOnce) {
  const auto faults = [](unsigned second_lid, uint8_t second_lmc) {
    TopologyBuilder builder;
    AddHost(builder, 1, 4, 2);
    AddHost(builder, 2, second_lid, second_lmc);
    return Findings(Consistent(builder.Build()));
  };
  EXPECT_THAT(faults(8, 2), ElementsAre());
  EXPECT_THAT(faults(2, 1), ElementsAre());
  EXPECT_THAT(faults(7, 0), ElementsAre("1 port 1 and 2 port 1 both have lid 7"));
  EXPECT_THAT(faults(2, 2), ElementsAre("1 port 1 and 2 port 1 both have lid 4"));
}

TEST(Consistent, AVirtualPortMayShareALidOnlyWithinItsAdapter) {
  const auto faults = [](unsigned of_first, unsigned of_second) {
    TopologyBuilder builder;
    builder.AddVirtualPort(AddHost(builder, 1, 4, 1), Guid{0x71}, static_cast<Lid>(of_first));
    builder.AddVirtualPort(AddHost(builder, 2, 6), Guid{0x72}, static_cast<Lid>(of_second));
    return Findings(Consistent(builder.Build()));
  };
  EXPECT_THAT(faults(8, 9), ElementsAre());
  EXPECT_THAT(faults(5, 6), ElementsAre());
  EXPECT_THAT(faults(8, 4), ElementsAre("1 port 1 and the virtual port 0x0000000000000072 of 2 "
                                        "port 1 both have lid 4"));
  EXPECT_THAT(faults(8, 8), ElementsAre(HasSubstr("both have lid 8")));
}

TEST(Consistent, CountsThePortsWithoutLids) {
  TopologyBuilder builder;
  AddHost(builder, 1, 2);
  const std::string sound = "cables agree, addresses are unique, all is connected";
  EXPECT_EQ(Consistent(builder.Build()).summary, sound);
  AddHost(builder, 2, 0);
  AddHost(builder, 3, 0);
  EXPECT_EQ(Consistent(builder.Build()).summary,
            sound + "; but the SM has given no LID to 2 ports");
}

TEST(Consistent, IslandsAreAllButTheLargestPart) {
  Wiring wiring;
  for (int n = 0; n < 4; ++n) wiring.AddSwitch("S" + std::to_string(n));
  for (const int at : {0, 0, 1, 2, 3}) wiring.Connect(at, wiring.AddHost());
  for (const int at : {2, 3}) wiring.Connect(1, at);
  const Result result = Consistent(wiring.Build());
  EXPECT_EQ(result.summary, "1 fault in the topology");
  EXPECT_THAT(result.witnesses.at(0).text,
              testing::EndsWith("S0 and its part (1 switch, 2 end ports)"));
}

TEST(Consistent, SilentPeersAreReportedUnlessTheirOwnCableIsInDoubt) {
  const auto of_switch = [](PortNum number) {
    return PortFacts{
        .node = {Guid{1}, NodeType::kSwitch}, .number = number, .state = PortState::kActive};
  };
  const PortFacts host{.node = {Guid{2}}, .number = 1};
  TopologyBuilder builder;
  builder.AddCable(of_switch(1), host);
  builder.AddCableEnd(of_switch(2), host);
  builder.AddPort(of_switch(3));
  const Result result = Consistent(builder.Build());
  ASSERT_THAT(result.witnesses, testing::SizeIs(2));
  EXPECT_THAT(result.witnesses[0].text, HasSubstr("port 2 is said to lead"));
  EXPECT_THAT(result.witnesses[1].text, HasSubstr("port 3 is Active, but its far end"));
}

TEST(Consistent, AnAdapterJoinsNoPartsAndTheFirstOfEqualPartsIsTheRest) {
  const Topology topology = Built({{{"dual", 1}, {Leaf(0)}}, {{"dual", 3}, {Leaf(1)}}});
  EXPECT_THAT(Findings(Consistent(topology)),
              ElementsAre(fmt::format("no cable joins the rest of the fabric to {} and its part "
                                      "(1 switch, 1 end port)",
                                      topology.NodeName(1))));
  // A part's size counts its switches and its end ports.
  EXPECT_THAT(Findings(Consistent(Built({{{"a"}, {Leaf(0), 1}},
                                         {{"b"}, {Leaf(0), 2}},
                                         {{"c"}, {Leaf(0), 3}},
                                         {{Leaf(1), 1}, {Leaf(2), 1}},
                                         {{Leaf(1), 2}, {Leaf(3), 1}}}))),
              ElementsAre(HasSubstr("(3 switches, 0 end ports)")));
}

TEST(Planes, ShareALidAndReachUpToTheSpines) {
  const Topology topology = TwoPlanes();
  EXPECT_EQ(Consistent(topology).status, Status::kPass);
  EXPECT_THAT(Consistent(topology).summary, testing::EndsWith("connected, on each of 2 planes"));
  ASSERT_EQ(topology.plane_count(), 2);
  EXPECT_EQ(topology.port(topology.FindPort(Guid{32})).plane, 2);
  EXPECT_EQ(topology.NodeName(topology.FindNode(Guid{31})), "s3/U1");
  const Topology second = topology.OnPlane(2);
  EXPECT_EQ(second.cable_count(), 4);
  EXPECT_EQ(second.port(second.PortAt(Lid{1})).number, 2);
  EXPECT_EQ(second.PortAt(Lid{31}), kNone);
}

TEST(Planes, DoNotExcuseOneLidOnTwoPortsOfAnOlderAdapter) {
  EXPECT_EQ(Consistent(TwoPlanes(Speed::kEdr)).status, Status::kFail);
}

TEST(Planes, ExcuseOnlyWhatThePlanesOfOnePortShare) {
  const Topology topology = TwoPlanes();
  const auto with_lid = [&](unsigned node, PortNum number, unsigned lid) {
    return Findings(Consistent(topology.Edited([&](auto, std::span<Port> ports) {
      ports[topology.PortOf(topology.FindNode(Guid{node}), number)].lid = static_cast<Lid>(lid);
    })));
  };
  EXPECT_THAT(with_lid(12, 0, 11), ElementsAre(HasSubstr("both have lid 11")));
  EXPECT_THAT(with_lid(101, 2, 5), ElementsAre(HasSubstr("both have GUID")));
}

TEST(Planes, DoNotCutOffAnAdapterOnTheWrongOne) {
  Cables cables =
      OnTwoPlanes({{{"a"}, {Leaf(0), 1}}, {{"b"}, {Leaf(0), 2}}, {{"c"}, {Leaf(0), 3}}});
  EXPECT_EQ(Consistent(Built(Swapped(cables, 0, 1))).status, Status::kPass);
}

TEST(Planes, MustEachBeConnected) {
  const Topology topology = TwoPlanes();
  const PortId uplink = topology.PortOf(topology.FindNode(Guid{12}), 2);
  EXPECT_THAT(Findings(Consistent(topology.Unplugged({&uplink, 1}))),
              ElementsAre(HasSubstr("to s1/U2 and its part")));
}

TEST(Iblinkinfo, SaysWhatALinkCouldBeAndMayLabelPorts) {
  const std::string text = R"(CA: b mlx5_1:
 0x21 2 B94D0F1/1/1[  ] ==( 4X 14.0625 Gbps Active/ LinkUp)==> 1 1[  ] "a mlx5_1" ( Could be 25.78125 Gbps)
CA: a mlx5_1:
 0x11 1 1[  ] ==( 4X 14.0625 Gbps Active/ LinkUp)==> 2 B94D0F1/1/1[  ] "b mlx5_1" ( Could be 25.78125 Gbps)
)";
  EXPECT_THAT(
      Findings("topology.link-rate", text),
      ElementsAre("a mlx5_1 port 1 - b mlx5_1 port 1 runs at 4xFDR, but both ends support 4xEDR"));
}

TEST(LinkRate, ComparesALinkWithThoseOfItsKind) {
  const auto odd = [](const char* near, const char* far) {
    return Findings("topology.link-rate",
                    With(kOddities, {{"lid 12 4xXDR", std::string("lid 12 ") + near},
                                     {"lid 12 lmc 1 \"leaf\" lid 1 4xXDR",
                                      std::string("lid 12 lmc 1 \"leaf\" lid 1 ") + far}}));
  };
  EXPECT_THAT(
      odd("1xXDR", "1xXDR"),
      ElementsAre(
          "leaf port 3 - gateway port 1 runs at 1xXDR, where most host links run at 4xXDR"));
  EXPECT_THAT(odd("4xNDR", "4xNDR"), ElementsAre(HasSubstr("runs at 4xNDR")));
  EXPECT_THAT(odd("4xXDR", "8xXDR"),
              ElementsAre("leaf port 3 reports 4xXDR, but gateway port 1 reports 8xXDR"));
  EXPECT_THAT(odd("8xXDR", "4xXDR"), ElementsAre(HasSubstr("reports 8xXDR")));
  EXPECT_THAT(odd("8xXDR", "8xXDR"), ElementsAre());
  EXPECT_THAT(odd("4x???", "4x???"), ElementsAre());
}

Result LinkRateOf(Topology topology) { return Judge(std::move(topology)).at("topology.link-rate"); }

TEST(LinkRate, ExpectsTheCommonestRateOfEachKindAndTheFasterOfTwo) {
  using enum Speed;
  const auto odd = [](const std::vector<LinkRate>& hosts) {
    Cables cables = Cluster(0);
    for (PortNum port = 0; const LinkRate rate : hosts) {
      ++port;
      cables.push_back({{fmt::format("h{}", port)}, {Leaf(0), port}, rate});
    }
    cables.push_back({{"Aggregation Node"}, {Leaf(0), 65}, {1, kSdr}});
    return LinkRateOf(Built(cables));
  };
  EXPECT_EQ(odd({{2, kHdr}, {2, kHdr}, {4, kNdr}}).summary,
            "none of 20 links is narrower or slower than expected");
  EXPECT_EQ(odd({{2, kHdr}, {4, kNdr}}).summary, "1 of 19 links narrower or slower than expected");
  EXPECT_EQ(odd({{2, kHdr}, {4, kNdr}}).witnesses.at(0).size, 400 - 100);
  // What is unknown has no vote.
  EXPECT_EQ(odd({{4, kUnknown}, {4, kUnknown}, {4, kHdr}, {4, kNdr}}).violations, 1);
  Cables planes = OnTwoPlanes(Cluster(1));
  planes.push_back({{Leaf(0), 60, "", 1}, {"MF0;leaf-0:MQM9700/U2", 60, "", 2}, {1, kSdr}});
  EXPECT_EQ(LinkRateOf(Built(planes)).status, Status::kPass);
}

TEST(LinkRate, ExpectsTheBestThatBothEndsSupportUpToFourLanes) {
  using enum Speed;
  const auto rates = [](unsigned width_codes, Speed fastest) {
    RateSet set;
    set.AddWidthCodes(width_codes);
    for (auto speed = Raw(kSdr); speed <= Raw(fastest); ++speed) set.AddSpeed(Speed{speed});
    return set;
  };
  constexpr unsigned k1x = 1, k4x = 2, k12x = 8;
  const auto judge = [&](LinkRate rate, RateSet at_host, RateSet enabled_at_host = {}) {
    const Topology topology = Built({{{"a"}, {Leaf(0)}, rate}});
    return LinkRateOf(topology.Edited([&](auto, std::span<Port> ports) {
      Port& host = ports[topology.hosts().front()];
      host.supported = at_host;
      host.enabled = enabled_at_host;
      ports[host.peer].supported = ports[host.peer].enabled = rates(k1x | k4x | k12x, kNdr);
    }));
  };
  EXPECT_EQ(judge({4, kHdr}, rates(k4x | k12x, kHdr)).status, Status::kPass);
  EXPECT_EQ(judge({1, kHdr}, rates(k1x, kHdr)).status, Status::kPass);
  EXPECT_EQ(judge({1, kHdr}, rates(k4x, kHdr)).witnesses.at(0).size, 200 - 50);
  EXPECT_THAT(Findings(judge({4, kEdr}, rates(k4x, kHdr), rates(k4x, kEdr))),
              ElementsAre("leaf-0 port 1 - a port 1 runs at 4xEDR, but both ends support 4xHDR; "
                          "a port 1 has only 4xEDR enabled"));
}

Result AgainstPlan(const std::string& actual, const std::string& plan) {
  const TopologyOptions options{.plan = {ScratchFile("plan", plan)}};
  return JudgeRouting(RoutingEvidence({{"t", actual}}, options))["topology.as-planned"];
}

TEST(AsPlanned, CountsEachCableOnce) {
  EXPECT_EQ(AgainstPlan(kNet, kNet).status, Status::kPass);
  const std::string moved =
      With(kNet, {{"[1] \"c\"", "[2] \"c\""}, {"\"right\"[1]", "\"right\"[2]"}});
  EXPECT_THAT(Findings(AgainstPlan(moved, kNet)),
              ElementsAre("c port 1 leads to right port 2, but should lead to right port 1"));
  const std::string swapped = With(kNet, {{"[1] \"a\"", "[2] \"a\""},
                                          {"\"left\"[1]", "\"left\"[2]"},
                                          {"[2] \"b\"", "[1] \"b\""},
                                          {"\"left\"[2]", "\"left\"[1]"}});
  EXPECT_EQ(AgainstPlan(swapped, kNet).violations, 2);
  const std::string fewer = With(kNet, {{"[1] \"c\"[1]", ""}, {"[1] \"right\"[1]", ""}});
  EXPECT_THAT(Findings(AgainstPlan(fewer, kNet)),
              ElementsAre("the cable right port 1 - c port 1 is missing"));
  EXPECT_THAT(Findings(AgainstPlan(kNet, fewer)),
              ElementsAre("the cable right port 1 - c port 1 is not in the plan"));
}

TEST(AsPlanned, SetsAsideAPlanThatLiesAmongTheDumps) {
  const std::string fewer = With(kNet, {{"[1] \"c\"[1]", ""}, {"[1] \"right\"[1]", ""}});
  const std::string plan = ScratchFile("plan", kNet);
  const auto judge = [&](const Files& files) {
    return JudgeRouting(RoutingEvidence(files, {.plan = {plan}}))["topology.as-planned"].summary;
  };
  EXPECT_EQ(judge({{plan, kNet}, {"t", fewer}}), "1 cable not as planned");
  EXPECT_EQ(judge({{plan, kNet}}), "all 4 cables as planned");
}

TEST(AsPlanned, GoesByNamesWhereThePlanHasNoGuids) {
  // The nodes of a net file get their GUIDs in the order of their records.
  const std::string b = "Hca 1 \"b\"\n[1] \"left\"[2]\n\n";
  EXPECT_EQ(AgainstPlan(With(kNet, {{b, ""}}) + "\n" + b, kNet).status, Status::kPass);
}

TEST(AsPlanned, OutlivesANewNameOrANewPart) {
  EXPECT_EQ(AgainstPlan(With(kOddities, {{"gateway", "router"}}), kOddities).status, Status::kPass);
  EXPECT_EQ(AgainstPlan(With(kOddities, {{"0030", "0040"}, {"(31)", "(41)"}}), kOddities).status,
            Status::kPass);
}

TEST(NodeNameMap, RenamesByGuid) {
  const RoutingOptions options{.node_name_map =
                                   ScratchFile("map", "# racks\n0x10 \"rack 7\"\n0x99 \"gone\"\n")};
  EXPECT_EQ(RoutingEvidence({{"t", kOddities}}, {}, options).fabric->topology.NodeName(0),
            "rack 7");
}

TEST(CaOrder, LeavesDummiesAndVanishedHostsIdle) {
  const Evidence evidence = RoutingEvidence(
      {{"t", kOddities}, {"order", "0x0008\tdual\n0xFFFF\tDUMMY\n0x0063\tgone\n0x0004\tdual\n"}});
  const Topology& topology = evidence.fabric->topology;
  EXPECT_THAT(evidence.fabric->ca_order, ElementsAre(topology.FindPort(Guid{0x22}), kNone, kNone,
                                                     topology.FindPort(Guid{0x21})));
  EXPECT_THAT(Refusal({{"order", "0x0008\ta\n0x0008\tb\n"}}),
              HasSubstr("order:2: lid 8 is listed twice"));
}

}  // namespace
}  // namespace ibverify
