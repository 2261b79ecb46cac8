// topology.as-planned: how a plan's names are matched, and what is reported.
#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "src/fabric/input_error.h"
#include "src/formats/write/ibnetdiscover.h"
#include "verify/topology/port_names.h"
#include "verify/topology/testing.h"

namespace ibverify {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::StartsWith;
using testing::UnorderedElementsAre;

const std::string kHeadings = "Source,Source Port,Destination,Destination Port,Speed\n";
const std::string kUnnamed = "MT4129 ConnectX7";

std::string Sheet(const Cables& cables, std::string_view speed = "4xNDR") {
  std::string text = kHeadings;
  for (const Cable& cable : cables) {
    text += fmt::format("{},{},{},{},{}\n", cable.lower.node, cable.lower.port, cable.upper.node,
                        cable.upper.port, speed);
  }
  return text;
}

std::string Dump(const Cables& cables) { return IbnetdiscoverText(Built(cables)); }

Result AsPlanned(const Cables& cables, const std::string& plan) {
  return Judge(Built(cables), plan).at("topology.as-planned");
}

// Without the file and line that they end in.
Texts FindingsOf(const Cables& cables, const std::string& plan) {
  Texts texts = Findings(AsPlanned(cables, plan));
  for (std::string& text : texts) text = text.substr(0, text.rfind(" ("));
  return texts;
}

Cables Without(Cables cables, std::string_view name) {
  std::erase_if(cables, [&](const Cable& cable) {
    return (cable.lower.node + cable.upper.node).find(name) != std::string::npos;
  });
  return cables;
}

Cables With(Cables cables, const Cables& more) {
  cables.insert(cables.end(), more.begin(), more.end());
  return cables;
}

TEST(PortNames, IgnoreWhatDoesNotTellDevicesApart) {
  EXPECT_EQ(PlainDeviceName(" MF0;Leaf  1:MQM9700/U1"), "leaf 1");
  EXPECT_EQ(PlainDeviceName("leaf:MQM9700"), "leaf");
  EXPECT_EQ(PlainDeviceName("MF0;core:MCS8500/L03/U2"), "core/l03/u2");
  for (const char* name : {"leaf", "gpu1:mlx5_0", "rack:7", ":leaf", "row:a leaf", "leaf:"}) {
    EXPECT_EQ(PlainDeviceName(name), name);
  }
}

// Each row is a device, a port, and the names of the ports that they mean.
void ExpectPorts(const Cables& cables, const std::vector<std::array<const char*, 3>>& rows) {
  const Topology topology = Built(cables);
  const PortNames names(topology);
  for (const auto& [device, port, expected] : rows) {
    Texts found;
    for (const PortId id : names.Find({device, port})) found.push_back(topology.PortName(id));
    std::sort(found.begin(), found.end());
    EXPECT_EQ(fmt::format("{}", fmt::join(found, ", ")), expected) << device << "," << port;
  }
}

TEST(PortNames, OfSwitches) {
  const Cables cables{{{Leaf(0), 7, "sw1p1"}, {"MF0;core:MCS8500/L03/U1", 1}},
                      {{Leaf(0), 8}, {"MF0;core:MCS8500/L03/U2", 1}}};
  const std::string guid = fmt::format("{}", Guid{std::hash<std::string>()(Leaf(0))});
  ExpectPorts(cables, {{"leaf-0", "8", "leaf-0 port 8"},
                       {"leaf-0", "Port  9", "leaf-0 port 9"},
                       {"leaf-0", "swp9", "leaf-0 port 9"},
                       {"leaf-0", "P9", "leaf-0 port 9"},
                       {"leaf-0", "IB1/5/1", "leaf-0 port 9"},
                       {"leaf-0", "sw1p1", "leaf-0 port 7 (sw1p1)"},
                       {"leaf-0", "Port sw1p1", "leaf-0 port 7 (sw1p1)"},
                       {guid.c_str(), "9", "leaf-0 port 9"},
                       {"core", "Blade 3_Port 2/20", "core/L03/U2 port 20"},
                       {"core", "Blade 3 Port 20", "core/L03/U1 port 20"},
                       {"core", "Blade 4_Port 2/20", ""},
                       {"core", "3_Port 2/20", ""},
                       {"core", "20", ""},
                       {"0x1234", "9", ""},
                       {"leaf-0", "ib9", ""},
                       {"leaf-0", "0", ""},
                       {"leaf-0", "65", ""},
                       {"leaf-0", "", ""}});
}

TEST(PortNames, OfAdapters) {
  const Cables cables{{{"a mlx5_0", 1}, {Leaf(0), 1}},
                      {{"a mlx5_0", 2}, {Leaf(0), 2}},
                      {{"a mlx5_1", 2}, {Leaf(0), 3}},
                      {{"b.example.org ib0", 1}, {Leaf(0), 4}},
                      {{"c", 1, "B9D0F0/0/0/1"}, {Leaf(0), 5}},
                      {{"c mlx5_1", 1}, {Leaf(0), 6}},
                      {{"d port", 1}, {Leaf(0), 7}},
                      {{"d slot:1a", 1}, {Leaf(0), 8}}};
  const uint64_t node = std::hash<std::string>()("a mlx5_0");
  const std::string node_guid = fmt::format("{}", Guid{node});
  const std::string port_guid = fmt::format("{}", Guid{node + 2});
  const char* second = "a mlx5_0 port 2";
  ExpectPorts(cables, {{"a", "mlx5_0/2", second},
                       {"a", "mlx5_0:2", second},
                       {"a", "mlx5_0/P2", second},
                       {"a", "A mlx5_0 Port 2", second},
                       {"a:mlx5_0", "2", second},
                       {"a/mlx5_0", "2", second},
                       {"a.example.org mlx5_0", "2", second},
                       {node_guid.c_str(), "2", second},
                       {port_guid.c_str(), "2", second},
                       {"a", "mlx5_0", "a mlx5_0 port 1, a mlx5_0 port 2"},
                       {"a", "mlx5_1", "a mlx5_1 port 2"},
                       {"a.example.org", "2", "a mlx5_0 port 2, a mlx5_1 port 2"},
                       {"b", "ib0", "b.example.org ib0 port 1"},
                       {"c", "1", "c port 1"},
                       {"c", "B9D0F0/0/0/1", "c port 1"},
                       {"c", "mlx5_1", "c mlx5_1 port 1"},
                       {"c", "mlx5_2/1", ""},
                       {"d", "port", "d port port 1"},
                       {"d", "slot:1a", "d slot:1a port 1"},
                       {"a mlx5_0", "Port B9D0F0/0/0/2", second},
                       {"a", "mlx5_0/2x", ""},
                       {"a", "mlx5_0/3", ""},
                       {"e", "1", ""}});
}

TEST(PortNames, StandForAllPlanes) {
  ExpectPorts(OnTwoPlanes({{{"a mlx5_0"}, {Leaf(0), 3}}}),
              {{"a", "mlx5_0/1", "a mlx5_0 port 1, a mlx5_0 port 2"},
               {"a", "mlx5_0/3", ""},
               {"leaf-0", "3", "leaf-0/U1 port 3, leaf-0/U2 port 3"},
               {"leaf-0/U2", "3", "leaf-0/U2 port 3"}});
}

TEST(Plan, OneSwapIsOneFinding) {
  EXPECT_EQ(AsPlanned(Cluster(), Sheet(Cluster())).summary, "all 48 cables as planned");
  const Result result = AsPlanned(Swapped(Cluster(), 4, 5), Sheet(Cluster()));
  EXPECT_EQ(result.violations, 2);
  ASSERT_THAT(
      Findings(result),
      ElementsAre(HasSubstr(
          "swapped: gpu1 mlx5_0 port 1 leads to leaf-1 port 2, but should lead to leaf-0 port 2")));
  EXPECT_EQ(result.witnesses[0].part_keys.size(), 2);
  EXPECT_EQ(AsPlanned(Swapped(Swapped(Cluster(), 4, 5), 5, 6), Sheet(Cluster())).witnesses.size(),
            1);
}

TEST(Plan, ASlowerLinkFailsAndAPlannedOneDoesNotWarn) {
  Cables cables = Cluster();
  cables[0].rate.speed = Speed::kHdr;
  for (const char* speed : {"4xNDR", "ndr", "400G", "400 Gb/s", "400000", "NDR 4x", "4x100"}) {
    const Result result = AsPlanned(cables, Sheet(cables, speed));
    ASSERT_EQ(result.violations, 1) << speed;
    EXPECT_EQ(result.witnesses[0].size, 200) << speed;
  }
  auto results = Judge(Built(cables), Sheet(cables, "HDR"));
  EXPECT_EQ(results["topology.as-planned"].status, Status::kPass);
  EXPECT_EQ(results["topology.link-rate"].status, Status::kPass);
  EXPECT_EQ(Judge(Built(cables), Sheet(cables, ""))["topology.link-rate"].status, Status::kWarn);
  EXPECT_THROW(AsPlanned(cables, Sheet(cables, "fast")), InputError);
}

TEST(Plan, NamesAndPortsMatchAsPeopleWriteThem) {
  const Cables cables{{{"gpu1 mlx5_0"}, {Leaf(0), 35}}};
  for (const char* row :
       {"GPU1,GPU1 mlx5_0,LEAF-0,Port 35", "gpu1,mlx5_0,leaf-0/U1,1/18/1",
        "gpu1.example.org,mlx5_0/1,leaf-0,18/1", "gpu1/mlx5_0,P1,leaf-0:MQM9700,IB1/18/1",
        "gpu1,1,\"leaf-0\",35", "gpu1 mlx5_0,,leaf-0,35",
        "gpu1 mlx5_0,Port B9D0F0/0/0/1,leaf-0,Port 1/18/1",
        "gpu1\xc2\xa0mlx5_0,1.0,leaf-0,35.0\r"}) {
    const std::string plan =
        fmt::format("Rack 7\n#Fields:StartDevice,StartPort,EndDevice,EndPort\n{}\n,,,\n", row);
    EXPECT_EQ(AsPlanned(cables, plan).status, Status::kPass) << row;
  }
  EXPECT_EQ(
      AsPlanned(cables, "Device A;Port A;Device B;Port B\ngpu1;mlx5_0;leaf-0;1/18/2\n").status,
      Status::kFail);
}

TEST(Plan, MayCoverOnlyTheCablesBetweenSwitchesFromBothEnds) {
  const std::string chip = "MF0;core:MCS8500/L03/U2";
  const Cables cables{{{Leaf(0), 21}, {chip, 20}},
                      {{chip, 21}, {"MF0;core:MCS8500/S01/U1", 1}},
                      {{"gpu1 mlx5_0"}, {Leaf(0), 1}}};
  const Result result =
      AsPlanned(cables,
                "#StartDevice,StartPort,EndDevice,EndPort\nleaf-0,Port 21,CORE,Blade 3_Port "
                "2/20\ncore,Blade 03_Port 2/20,leaf-0,Port 21\n");
  EXPECT_EQ(result.summary,
            "all 1 cable as planned; not compared: 1 cable of a kind that the plan leaves out");
}

TEST(Plan, ThatCannotBeMeantIsRefused) {
  const auto refusal = [](const std::string& rows) -> std::string {
    try {
      return AsPlanned(Cluster(), "From,From Port,To,To Port\n" + rows).summary;
    } catch (const InputError& error) {
      return error.what();
    }
  };
  EXPECT_THAT(refusal("x,1,y,1\n"), HasSubstr("matches nothing"));
  EXPECT_THAT(refusal("leaf-0,1,a,1\nleaf-0,1/1/1,b,1\n"),
              HasSubstr("plan.csv:3: the plan gives leaf-0 1/1/1 a second cable"));
  EXPECT_THAT(refusal("leaf-0,1,a,1\nleaf-0,2"), HasSubstr("plan.csv:3: the row is cut short"));
  EXPECT_THAT(refusal("leaf-0,1,\"a,1\n"), HasSubstr("never closed"));
  EXPECT_THAT(refusal(""), HasSubstr("holds no cable"));
}

TEST(Plan, OneDeadSwitchOrServerIsOneFinding) {
  for (const auto& [name, count] : {std::pair("leaf-2", 12), {"spine-0", 8}, {"gpu3", 4}}) {
    const Cables rest = Without(Cluster(), name);
    for (const auto write : {+[](const Cables& cables) { return Sheet(cables); }, Dump}) {
      const Result result = AsPlanned(rest, write(Cluster()));
      EXPECT_EQ(result.summary, fmt::format("{} cables not as planned", count));
      EXPECT_THAT(Findings(result),
                  ElementsAre(fmt::format("{} is not in the fabric, or has "
                                          "another name: its {} cables are missing",
                                          name, count)));
      EXPECT_THAT(
          Findings(AsPlanned(Cluster(), write(rest))),
          ElementsAre(fmt::format("{} has {} cables that are not in the plan", name, count)));
    }
  }
}

TEST(Plan, AFindingListsSixteenOfItsCables) {
  const auto steps = [](unsigned servers) {
    const Cables all = Cluster(servers);
    return AsPlanned(Without(all, "leaf-2"), Sheet(all)).witnesses.at(0).steps;
  };
  EXPECT_THAT(steps(12), testing::AllOf(SizeIs(16), testing::Each(StartsWith("the cable "))));
  EXPECT_THAT(steps(14), SizeIs(17));
  EXPECT_EQ(steps(14).back(), "and 2 more");
}

TEST(Plan, CablesOfDevicesThatAreThereAreMissingOneByOne) {
  const Cables there{{{"gpu1 mlx5_0"}, {Leaf(0), 1}}, {{kUnnamed}, {Leaf(0), 2}}};
  const std::string plan = Sheet(there) +
                           "gpu1,gpu1 mlx5_1,leaf-0,3,\n"
                           "gpu1,mlx5_2,leaf-0,Port 4,\n"
                           "gpu1 mlx5_3,1,leaf-0,70,\n"
                           "MF0;leaf-0:MQM9700/U1,71,gpu1 mlx5_4,,\n" +
                           kUnnamed + ",2,leaf-0,72,\n";
  EXPECT_THAT(FindingsOf(there, plan),
              ElementsAre("the cable gpu1 mlx5_1 - leaf-0 port 3 is missing",
                          "the cable gpu1 mlx5_2 - leaf-0 port 4 is missing",
                          "the cable gpu1 mlx5_3 port 1 - leaf-0 port 70 is missing",
                          "the cable leaf-0 port 71 - gpu1 mlx5_4 is missing",
                          "the cable " + kUnnamed + " port 2 - leaf-0 port 72 is missing"));
  const Witness first = AsPlanned(there, plan).witnesses.at(0);
  EXPECT_THAT(first.text, EndsWith("plan.csv:4)"));
  EXPECT_EQ(first.key, "missing gpu1/gpu1 mlx5_1 leaf-0/3");
}

TEST(Plan, CablesBetweenAbsentDevicesGoWithTheOneThatHasMoreOrElseTheFirst) {
  const Cables there{{{"gpu1"}, {Leaf(0), 1}}};
  const auto findings = [&](const char* rows) { return FindingsOf(there, Sheet(there) + rows); };
  EXPECT_THAT(findings("x,1,y,1,\nx,2,y,2,\n"), ElementsAre(StartsWith("x is not")));
  EXPECT_THAT(findings("x,1,y,1,\nx,2,y,2,\nleaf-0,2,y,3,\n"), ElementsAre(StartsWith("y is not")));
  EXPECT_THAT(findings("leaf-0,2,core,Blade 3_Port 1/1,\nleaf-0,3,core,Blade 3_Port 1/2,\n"),
              ElementsAre(StartsWith("core Blade 3_Port 1 is not")));
}

TEST(Plan, ARingOfMisplacedCablesIsOneFindingWithAStepForEach) {
  const Cables two = Swapped(Cluster(), 4, 5);
  EXPECT_THAT(AsPlanned(two, Sheet(Cluster())).witnesses.at(0).steps, IsEmpty());
  const Result result = AsPlanned(Swapped(Swapped(two, 5, 6), 8, 9), Sheet(Cluster()));
  EXPECT_THAT(Findings(result), ElementsAre("3 cables are in each other's ports",
                                            StartsWith("two cables are swapped")));
  EXPECT_THAT(result.witnesses[0].steps, SizeIs(3));
  EXPECT_THAT(result.witnesses[0].places, SizeIs(6));
}

TEST(Plan, AMisplacedCableIsNamedFromTheEndThatIsRight) {
  const auto finding = [](const Cable& actual, const std::string& plan) {
    return FindingsOf({actual}, plan);
  };
  const Cables planned{{{"gpu1"}, {Leaf(0), 1}}};
  const Cable moved{{"gpu1"}, {Leaf(0), 2}};
  const std::string wrong_port =
      "gpu1 port 1 leads to leaf-0 port 2, but should lead to leaf-0 port 1";
  EXPECT_THAT(finding(moved, Sheet(planned)), ElementsAre(wrong_port));
  EXPECT_THAT(finding(moved, kHeadings + "leaf-0,1,gpu1,1,\n"), ElementsAre(wrong_port));
  EXPECT_THAT(finding({{"gpu2"}, {Leaf(0), 1}}, Sheet(planned)),
              ElementsAre("leaf-0 port 1 leads to gpu2 port 1, but should lead to gpu1 port 1"));
  const Cable unnamed{{kUnnamed}, {Leaf(0), 1}};
  EXPECT_THAT(finding(unnamed, Sheet(planned)), ElementsAre(HasSubstr("has not named it")));
  EXPECT_THAT(finding(unnamed, Dump(planned)), ElementsAre(testing::Not(HasSubstr("named"))));
}

TEST(Plan, APortThatAnotherRowExplainsIsNotMisplaced) {
  const Cables cables{{{"gpu1"}, {Leaf(0), 1}}};
  EXPECT_THAT(FindingsOf(cables, kHeadings + "gpu1,1,leaf-0,1,\ngpu1,,leaf-0,2,\n"),
              ElementsAre("the cable gpu1 port 1 - leaf-0 port 2 is missing"));
}

TEST(Plan, UnplannedAdaptersWithoutNamesGoWithTheirSwitch) {
  const Cables more{{{kUnnamed + "#1"}, {Leaf(1), 20}},
                    {{kUnnamed + "#2"}, {Leaf(1), 21}},
                    {{"Mellanox Technologies Aggregation Node"}, {Leaf(1), 65}}};
  EXPECT_THAT(FindingsOf(With(Cluster(), more), Sheet(Cluster())),
              ElementsAre("leaf-1 has 2 cables that are not in the plan"));
}

TEST(Plan, CoversTheKindsOfCableThatItHas) {
  const Cable host{{"gpu1"}, {Leaf(0), 1}};
  const auto uplink = [](PortNum port) { return Cable{{Leaf(0), port}, {Switch("spine"), port}}; };
  const auto inner = [](PortNum port) {
    return Cable{{"MF0;core:MCS8500/L01/U1", port}, {"MF0;core:MCS8500/S01/U1", port}};
  };
  const Cables all{host, uplink(2), uplink(3), inner(1), inner(2), inner(3)};
  const Result hosts_only = AsPlanned(all, Sheet({host}));
  EXPECT_EQ(hosts_only.status, Status::kPass);
  EXPECT_THAT(hosts_only.scope, ElementsAre("2 cables of a kind that the plan leaves out"));
  EXPECT_EQ(AsPlanned(all, Sheet({host, uplink(2)})).violations, 1);
  EXPECT_EQ(AsPlanned(all, Sheet({host, inner(1)})).violations, 2);
  // A cable in the wrong port shows as well that the plan has its kind.
  EXPECT_EQ(AsPlanned(all, kHeadings + "leaf-0,2,spine,9,\n").violations, 2);
  // A topology has every kind but the links inside a director.
  EXPECT_EQ(AsPlanned(all, Dump({host})).violations, 2);
  // Neither a cable from a chip to itself nor one between the chips of two directors is inside.
  const Cables outer{{{Leaf(0), 8}, {Leaf(0), 9}}, {{Leaf(0), 7}, {"MF0;core:MCS8500/L01/U1", 9}}};
  EXPECT_EQ(AsPlanned(With({host}, outer), Dump({host})).violations, 2);
}

TEST(Plan, ComparesEachWayOfWritingARate) {
  struct Case {
    LinkRate actual;
    const char* planned;
    const char* shown;  // Null where the link is as planned.
    uint64_t gbps_lost;
  };
  using enum Speed;
  for (const Case& each : std::vector<Case>{{{4, kNdr}, "400G"},
                                            {{4, kNdr}, "200G"},
                                            {{2, kXdr}, "4xNDR"},
                                            {{4, kXdr}, "4xNDR"},
                                            {{2, kNdr}, "NDR"},
                                            {{2, kNdr}, "400G", "400 Gb/s", 200},
                                            {{2, kNdr}, "4xNDR", "4xNDR", 200},
                                            {{1, kXdr}, "4xNDR", "4xNDR", 200},
                                            {{2, kHdr}, "NDR", "2xNDR", 100},
                                            {{8, kHdr}, "4xNDR", "4xNDR", 1},
                                            {{2, kUnknown}, "4xNDR", "4xNDR", 400},
                                            {{0, kXdr}, "4xNDR"},
                                            {{0, kHdr}, "NDR", "?xNDR", 1}}) {
    SCOPED_TRACE(Name(each.actual) + " for " + each.planned);
    const Cables cables{{{"gpu1"}, {Leaf(0), 1}, each.actual}};
    const std::string plan = Sheet(cables, each.planned);
    if (each.shown == nullptr) {
      EXPECT_THAT(FindingsOf(cables, plan), IsEmpty());
      continue;
    }
    ASSERT_THAT(
        FindingsOf(cables, plan),
        ElementsAre(fmt::format("leaf-0 port 1 - gpu1 port 1 runs at {}, but is planned for {}",
                                Name(each.actual), each.shown)));
    EXPECT_EQ(AsPlanned(cables, plan).witnesses[0].size, each.gbps_lost);
  }
}

TEST(Plan, SaysHowManyRatesItCouldNotCompare) {
  Cables cables = Cluster();
  cables[0].rate = cables[1].rate = {};
  EXPECT_EQ(AsPlanned(cables, Sheet(cables, "400G")).summary,
            "all 48 cables as planned; the evidence gives no rate for 2 cables");
  EXPECT_EQ(AsPlanned(cables, Sheet(cables, "")).summary, "all 48 cables as planned");
}

TEST(Plan, LeavesWhatItDoesNotSayOfARateToLinkRate) {
  const auto warned = [](LinkRate rate, const char* heading, const char* planned) {
    Cables cables = Cluster();
    cables[0].rate = rate;
    const std::string plan = absl::StrReplaceAll(Sheet(cables, planned), {{"Speed", heading}});
    return Judge(Built(cables), plan).at("topology.link-rate").violations;
  };
  EXPECT_EQ(warned({2, Speed::kNdr}, "Speed", "NDR"), 1);
  EXPECT_EQ(warned({2, Speed::kNdr}, "Speed", "2xNDR"), 0);
  EXPECT_EQ(warned({2, Speed::kHdr}, "Speed", "100G"), 0);
  EXPECT_EQ(warned({4, Speed::kHdr}, "Width", "4x"), 1);
  EXPECT_EQ(warned({2, Speed::kNdr}, "Width", "2x"), 0);
}

TEST(Plan, TakesTheRateFromWhicheverRowOfACableHasOne) {
  const Cables cables{{{"gpu1"}, {Leaf(0), 1}, {2, Speed::kNdr}}};
  for (const char* rows :
       {"gpu1,1,leaf-0,1,400G\nleaf-0,1,gpu1,1,\n", "gpu1,1,leaf-0,1,\nleaf-0,P1,GPU1,,400G\n"}) {
    EXPECT_THAT(FindingsOf(cables, kHeadings + rows), ElementsAre(HasSubstr("runs at"))) << rows;
  }
}

TEST(Plan, RowsThatNameSeveralPortsAtBothEndsAreACableEach) {
  const Cables cables{{{"a mlx5_0"}, {"b mlx5_0"}}, {{"a mlx5_1"}, {"b mlx5_1"}}};
  const auto summary = [&](const char* rows) {
    return AsPlanned(cables, kHeadings + rows).summary;
  };
  EXPECT_EQ(summary("a,1,b,1,\na,1,b,1,\n"), "all 2 cables as planned");
  EXPECT_EQ(summary("a,1,b,1,\n"), "1 cable not as planned");
  EXPECT_EQ(summary("a,1,b,1,\na,1,b,1,\na,1,b,1,\n"), "1 cable not as planned");
  EXPECT_EQ(summary("a,mlx5_0,b,1,\na,mlx5_0,b,1,\nb,1,a,mlx5_1,\nb,1,a,mlx5_1,\n"),
            "all 2 cables as planned");
}

TEST(Plan, KnowsItsFabricByOneEndOfOneRow) {
  for (const char* rows : {"leaf-0,9,x,1,\ny,1,z,1,\n", "x,1,leaf-0,9,\n"}) {
    EXPECT_EQ(AsPlanned({{{"gpu1"}, {Leaf(0), 1}}}, kHeadings + rows).status, Status::kFail);
  }
}

TEST(Plan, ListsACableOnceForAllItsPlanesWhichAreItsLanes) {
  const Cables planned{{{"gpu1 mlx5_0"}, {Leaf(0), 1}}, {{Leaf(0), 2}, {Switch("spine"), 1}}};
  const std::string plan = Sheet(planned) + "spine,1,leaf-0,2,\n";
  Cables links = OnTwoPlanes(planned);
  EXPECT_EQ(AsPlanned(links, plan).summary, "all 2 cables as planned");
  EXPECT_EQ(AsPlanned(links, Dump(links)).summary, "all 4 cables as planned");
  links[3].rate.speed = Speed::kHdr;
  EXPECT_THAT(FindingsOf(links, plan), ElementsAre(HasSubstr("runs at 4xHDR")));
  links.pop_back();
  EXPECT_THAT(FindingsOf(links, plan), ElementsAre(HasSubstr("runs at 2xNDR")));
  EXPECT_THAT(FindingsOf(OnTwoPlanes({{{"gpu1 mlx5_0"}, {Leaf(0), 5}}}), Sheet({planned[0]})),
              testing::Contains("gpu1 mlx5_0 port 1 leads to leaf-0/U1 port 5, but should lead to "
                                "leaf-0/U1 port 1"));
}

TEST(Plan, WithoutAWidthStillWantsACableOnAllItsPlanes) {
  Cables planned{{{"gpu1 mlx5_0"}, {Leaf(0), 1}}, {{Leaf(0), 2}, {Switch("spine"), 1}}};
  planned.push_back({{Leaf(0), 3}, {Switch("spine"), 2}});
  const auto without_link = [&](size_t index, std::string_view rate = "") {
    Cables links = OnTwoPlanes(planned);
    links.erase(links.begin() + index);
    return FindingsOf(links, Sheet(planned, rate));
  };
  EXPECT_EQ(AsPlanned(OnTwoPlanes(planned), Sheet(planned, "")).status, Status::kPass);
  for (const char* rate : {"", "NDR"}) {
    EXPECT_THAT(without_link(3, rate), ElementsAre(EndsWith("is up on only 1 of its 2 planes")));
  }
  EXPECT_THAT(without_link(3, "400G"), ElementsAre(HasSubstr("runs at 2xNDR")));
  // Only an XDR adapter must have more planes than it shows.
  EXPECT_THAT(without_link(1), testing::IsEmpty());
  planned[0].rate.speed = Speed::kXdr;
  EXPECT_THAT(without_link(1), ElementsAre(EndsWith("is up on only 1 of its 2 planes")));
}

TEST(Plan, APartThatItKnowsByGuidDoesNotStandInForAnotherOfItsName) {
  const Cables planned{{{kUnnamed + "#1"}, {Leaf(0), 1}}, {{kUnnamed + "#2"}, {Leaf(0), 2}}};
  EXPECT_EQ(AsPlanned({{{kUnnamed + "#3"}, {Leaf(0), 1}}, planned[1]}, Dump(planned)).status,
            Status::kPass);
  EXPECT_THAT(FindingsOf({{{kUnnamed + "#2"}, {Leaf(0), 1}}}, Dump(planned)),
              UnorderedElementsAre(HasSubstr("should lead to"), EndsWith("is missing")));
}

}  // namespace
}  // namespace ibverify
