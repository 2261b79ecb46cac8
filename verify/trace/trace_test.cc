// What `trace` finds and how it shows it, on fabrics made in memory.
#include "verify/trace/trace.h"

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/shapes.h"
#include "src/fabric/generate/wiring.h"
#include "src/fabric/input_error.h"
#include "src/fabric/multicast/membership.h"
#include "src/fabric/multicast/multicast_tables.h"
#include "src/fabric/topology_builder.h"
#include "verify/forwarding/testing.h"
#include "verify/trace/port_finder.h"
#include "verify/trace/render.h"

namespace ibverify {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

template <class Text>
std::string OrRefusal(Text text) try {
  return text();
} catch (const InputError& error) {
  return error.what();
}

size_t LinesWith(std::string_view part, const std::string& text) {
  size_t count = 0;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    count += absl::StrContains(line, std::string(part));
  }
  return count;
}

// One switch, with an adapter of each description on a port of its own. "dual" gets two.
Topology Star(const std::vector<std::string>& adapters, const char* name = "MF0;sw:MQM9700/U1") {
  Wiring wiring;
  wiring.AddSwitch(name);
  for (const std::string& description : adapters) {
    const Wiring::Handle adapter = wiring.AddCa(description);
    for (int n = description.starts_with("dual") ? 2 : 1; n > 0; --n) wiring.Connect(0, adapter);
  }
  return AssignLids(wiring.Build());
}

std::string PortsMeant(const Topology& topology, const std::string& text) {
  return OrRefusal([&] {
    std::vector<std::string> names;
    for (const PortId id : PortFinder(topology).FindAll(text)) {
      names.push_back(topology.PortName(id));
    }
    return fmt::format("{}", fmt::join(names, ", "));
  });
}

TEST(Addresses, AreDecimalHexOrGuids) {
  EXPECT_EQ(ParseAddress("44"), 44);
  EXPECT_EQ(ParseAddress("0x2c"), 44);
  for (const char* guid : {"0000000000000010", "S-0000000000000010", "H-0000000000000010"}) {
    EXPECT_EQ(ParseAddress(guid), 16) << guid;
  }
  for (const char* name : {"", "2c", "44x", "S-10", "X-0000000000000010"}) {
    EXPECT_EQ(ParseAddress(name), std::nullopt) << name;
  }
}

TEST(PortFinder, TakesEachFormOfAName) {
  const Topology topology = Star({"n1.lab mlx5_10", "n1.lab mlx5_9", "dual", "Big", "big x", "2",
                                  "MT4129 ConnectX7", "a,b", "6", "localhost 1", "localhost 2"});
  const std::string both = "n1.lab mlx5_9 port 1, n1.lab mlx5_10 port 1";
  for (const auto& [text, expected] : std::vector<std::pair<const char*, std::string>>{
           {"N1", both},
           {"n1.lab", both},
           {"n[1],n1", both},
           {" N1.LAB mlx5_9 ", "n1.lab mlx5_9 port 1"},
           {"SW", "sw"},
           {"MF0;sw:MQM9700/U1", "sw"},
           {"dual port 2", "dual port 2"},
           {"mt4129", "MT4129 ConnectX7 port 1"},
           {"a,b", "a,b port 1"},
           {"0x0002c90000100004", "'0x0002c90000100004' is ambiguous among 2 ports: dual port 1"},
           {"2", "'2' is ambiguous among 2 ports: 2 port 1 (GUID 0x0002c9000010000c, lid 7); n1"},
           {"localhost", "'localhost' is ambiguous"},
           {"dual port 3", "no port has the LID, GUID or name 'dual port 3'"},
           {"dual port 2x", "no port has"},
           {"65537", "no port has"},
           {"n[1", "'n[1' is no host list"},
           {",", "the host list ',' is empty"}}) {
    EXPECT_THAT(PortsMeant(topology, text), StartsWith(expected)) << text;
  }
  EXPECT_EQ(PortsMeant(topology, "n[1],n1"), both);
  // A name that is the port's own LID means one port.
  EXPECT_EQ(PortsMeant(Star({"1"}), "1"), "1 port 1");
}

TEST(PortFinder, TakesNoSwitchForAServer) {
  EXPECT_EQ(PortsMeant(Star({"n1.lab mlx5_0"}, "n1.lab switch"), "n1.lab"), "n1.lab mlx5_0 port 1");
}

TEST(PortFinder, TakesTheHighestLidAndAVirtualPortsGuid) {
  const PortFacts host{
      .node = {Guid{0x10000}, NodeType::kCa, "a"}, .number = 1, .lid = kMaxUnicastLid};
  TopologyBuilder builder;
  builder.AddCable(host, {.node = {Guid{0x20000}, NodeType::kSwitch}, .number = 1});
  builder.AddVirtualPort(host, Guid{0x30000}, kNoLid);
  for (const char* text : {"0xBFFF", "0x30000"}) {
    EXPECT_EQ(PortsMeant(builder.Build(), text), "a port 1");
  }
}

TEST(PortFinder, ListsEightCandidates) {
  const auto refusal = [](size_t count) {
    return PortsMeant(Star(std::vector<std::string>(count, "x y")), "x y");
  };
  EXPECT_THAT(refusal(8), EndsWith("lid 8)"));
  EXPECT_THAT(refusal(9), EndsWith("lid 8); ..."));
}

TEST(PortFinder, FindsANodeByAnyOfItsPorts) {
  const Topology topology = Star({"dual", "n1 mlx5_0", "n1 mlx5_1"});
  const PortFinder finder(topology);
  EXPECT_EQ(topology.NodeName(finder.FindNode("dual")), "dual");
  EXPECT_THROW(finder.FindNode("n1"), InputError);
  EXPECT_THROW(finder.FindNode("n2"), InputError);
}

TEST(PortFinder, CountsOnlyThePlanesOfOneAdapterAsOnePort) {
  const Topology planes = Doubled(Star({"n1 mlx5_0", "n1 mlx5_1"}));
  EXPECT_EQ(PortsMeant(planes, "n1"), "n1 mlx5_0 port 1, n1 mlx5_1 port 1");
  EXPECT_EQ(PortsMeant(planes, "n1 mlx5_1"), "n1 mlx5_1 port 1");
}

// Leaves L1_0 and L1_1 have hosts on ports 1 and 2, and then spines. H0 to H3 have LIDs 1 to 4.
Topology Tree(unsigned spines = 1, unsigned lmc = 0) {
  return AssignLids(Pgft({{2, 2}, {1, spines}}), lmc);
}

class Tracing : public testing::Test {
 protected:
  Tracing() { evidence.fabric = Routed(Tree()); }

  Fabric& fabric() { return *evidence.fabric; }
  const Topology& topology() { return fabric().topology; }
  template <class Edit>
  void EditPort(NodeId at, PortNum number, Edit edit) {
    const PortId id = topology().PortOf(at, number);
    fabric().topology = topology().Edited([&](auto, std::span<Port> ports) { edit(ports[id]); });
  }
  // Every table has SL n on VL n + 1, up to SL 2.
  void AddSl2Vl() {
    Sl2VlTables& tables = fabric().sl2vl.emplace(topology());
    for (PortId exit = 0; exit < topology().ports().size(); ++exit) {
      for (PortNum input = 0; input < 5; ++input) tables.Set(input, exit, VlMap{0x321});
    }
  }

  Journey One(const TraceOptions& options) { return Trace(evidence, options).at(0); }
  std::string Text(const TraceOptions& options) {
    return OrRefusal([&] { return RenderJourneys(topology(), Trace(evidence, options)); });
  }
  // Without blanks and line ends.
  std::string Json(const TraceOptions& options) {
    std::string text = RenderJourneysJson(topology(), Trace(evidence, options));
    std::erase_if(text, [](char c) { return c == ' ' || c == '\n'; });
    return text;
  }

  Evidence evidence;
};

TEST_F(Tracing, SaysWhereARouteEnds) {
  const auto with_entry = [&](PortNum port) {
    fabric().unicast->Set(2, Lid{3}, port);
    const Journey journey = One({"H0", "H2"});
    return fmt::format("{} after {}: {}", journey.fate, journey.hops.size(), journey.summary);
  };
  EXPECT_EQ(with_entry(kNoRoute), "no-entry after 2: L2_0 has no entry for lid 3 (H2 port 1)");
  EXPECT_EQ(with_entry(9), "uncabled after 2: L2_0 sends it to port 9, which has no cable");
  EXPECT_EQ(with_entry(0), "misdelivered after 2: it ends at L2_0, on a port that is not lid 3");
  EXPECT_EQ(with_entry(1), "loop after 3: it comes back to L1_0, and loops");
  EditPort(2, 2, [](Port& port) { port.state = PortState::kArmed; });
  EXPECT_EQ(with_entry(2), "inactive after 2: L2_0 sends it to port 2, whose link is not Active");
  EditPort(0, 1, [](Port& port) { port.state = PortState::kArmed; });
  EXPECT_EQ(with_entry(2), "inactive after 0: H0 sends it to port 1, whose link is not Active");
}

TEST_F(Tracing, APortReachesItselfWithoutAHop) {
  EXPECT_EQ(One({"H0", "H0"}).summary, "delivered inside the adapter");
  EXPECT_EQ(One({"L1_0", "L1_0"}).summary, "delivered in 0 hops");
}

TEST_F(Tracing, FollowsTheLidOfAnLmcRangeThatIsNamed) {
  fabric() = Routed(Tree(1, 1));
  EXPECT_EQ(One({"H0", "H2"}).lid, 6);
  EXPECT_EQ(One({"H0", "6"}).lid, 6);
  EXPECT_EQ(One({"H0", "7"}).lid, 7);
  // A name that is a number, here the one after the port's range, is no LID of it.
  fabric() = Routed(Star({"a", "x"}).Edited([](std::span<Node> nodes, std::span<Port> ports) {
    nodes[2].description = "9";
    ports.back().lid = Lid{8};
  }));
  EXPECT_EQ(One({"a", "9"}).lid, 8);
}

TEST_F(Tracing, APortWithoutALidIsRefusedAloneAndFailsInAList) {
  EditPort(topology().port(topology().hosts()[1]).node, 1, [](Port& port) { port.lid = kNoLid; });
  EXPECT_EQ(Text({"H0", "H1"}), "H1 port 1 has no LID");
  EXPECT_THAT(Text({"H0", "H[0-2]"}),
              StartsWith("FAIL  H0 port 1 -> H1 port 1: H1 port 1 has no LID\n"
                         "      H0 port 1 -> L1_0 -> L2_0 -> L1_1 -> H2 port 1: delivered in 4"));
}

TEST_F(Tracing, ShowsTheVlOfEachSlAndWhereOneIsDropped) {
  AddSl2Vl();
  EXPECT_THAT(Text({"H0", "H1"}), Not(HasSubstr("VL")));
  SetPathSls(fabric(), 0b101);
  fabric().sl2vl->Set(1, topology().PortOf(0, 2), VlMap{0x504});
  EXPECT_EQ(Text({"H0", "H1"}),
            "from H0 port 1 to lid 2 (H1 port 1) on SL 0 or 2\n"
            "   1  H0 port 1 -> L1_0 port 1  4xQDR  VL 1 or 3\n"
            "   2  L1_0 port 2 -> H1 port 1  4xQDR  VL 4 or 5\n"
            "delivered in 2 hops\n");
  fabric().sl2vl->Set(1, topology().PortOf(0, 3), VlMap{0xF00});
  EXPECT_THAT(Text({"H0", "H2"}),
              EndsWith("VL 0 or 15  (dropped on VL15)\n"
                       "FAIL  L1_0 port 3 maps its SL to VL15, which drops it\n"));
  EXPECT_TRUE(One({"H0", "H2", 0}).arrives());
  // Packets for switches have VL15 to themselves.
  EXPECT_THAT(Text({"H0", "L2_0"}), EndsWith("VL 0 or 15\ndelivered in 2 hops\n"));
}

TEST_F(Tracing, ShowsTheFirstOfTheSlsThatFail) {
  AddSl2Vl();
  SetPathSls(fabric(), 0b11);
  fabric().sl2vl->Set(1, topology().PortOf(2, 2), VlMap{0x0F});
  fabric().sl2vl->Set(3, topology().PortOf(1, 1), VlMap{0xF0});
  EXPECT_THAT(One({"H0", "H2"}).summary, StartsWith("L2_0 port 2 maps"));
}

TEST_F(Tracing, TakesAPathWithoutAnSlToBeOnSl0) {
  AddSl2Vl();
  fabric().sl2vl->Set(0, topology().hosts()[0], VlMap{0xF});
  const Journey journey = One({"H0", "H2"});
  EXPECT_EQ(journey.summary, "H0 port 1 maps its SL to VL15, which drops it");
  EXPECT_THAT(journey.sls, ElementsAre(0));
  EXPECT_EQ(journey.hops.size(), 1);
  EXPECT_TRUE(One({"H0", "H2", 1}).arrives());
  EXPECT_TRUE(One({"H0", "L1_0"}).arrives());
}

TEST_F(Tracing, CountsTheBranchesAndNamesThreeNextSwitches) {
  fabric() = RoutedAdaptively(Tree(3));
  EXPECT_THAT(Text({"H0", "H2"}),
              EndsWith("branches:\n   2  L1_0 ports 3-5 -> L2_0, L2_1, L2_2\n"
                       "delivered in 4 hops by the static ports; all 3 branches arrive\n"));
  EXPECT_THAT(Text({"L1_0", "H2"}), HasSubstr("\n   1  L1_0 ports"));
  fabric() = RoutedAdaptively(Tree(5));
  EXPECT_THAT(Text({"H0", "H2"}), HasSubstr("L2_2 and 2 more\n"));
  fabric() = RoutedAdaptively(AssignLids(Pgft({{2, 2}, {1, 1}, {1, 2}})));
  EXPECT_THAT(Text({"H0", "H2"}), EndsWith("   2  L1_0 ports 3-4 -> L2_0\n"
                                           "   3  L2_0 ports 3-4 -> L1_1\n"
                                           "delivered in 4 hops by the static ports; all 4 "
                                           "branches arrive\n"));
}

TEST_F(Tracing, MarksThePortsAfterWhichABranchFails) {
  fabric() = RoutedAdaptively(Tree(3));
  fabric().unicast->Set(3, Lid{3}, kNoRoute);
  EXPECT_THAT(Text({"H0", "H2"}),
              EndsWith("   2  L1_0 ports 3-5 -> L2_0, L2_1, L2_2  (can fail by port 4)\n"
                       "   3  L2_1 port 2 -> L1_1  (its static entry is empty)\n"
                       "FAIL  on the branch shown, L2_1 has no entry for lid 3 (H2 port 1)\n"));
  EXPECT_THAT(Json({"H0", "H2"}), AllOf(HasSubstr(R"("remark":"anadaptiveport")"),
                                        HasSubstr(R"("ports":[3,4,5],"failing":[4])")));
}

TEST_F(Tracing, ShowsFortySwitchesWithAChoiceAndAllOfThoseThatFail) {
  // Each spine has two cables to each leaf, and the last one lacks its static entry.
  const auto text = [&](unsigned spines) {
    fabric() = RoutedAdaptively(AssignLids(Pgft({{2, 2}, {1, spines}, {1, 2}})));
    fabric().unicast->Set(spines + 1, Lid{3}, kNoRoute);
    return Text({"H0", "H2"});
  };
  EXPECT_THAT(text(39), HasSubstr("(its static entry is empty)\nFAIL"));
  EXPECT_THAT(text(41), AllOf(HasSubstr("L2_40 ports"), HasSubstr("\n  and 2 more switches\n")));
}

TEST_F(Tracing, SaysWhatItCannotKnow) {
  EXPECT_THAT(One({"H0", "H2"}).notes, IsEmpty());
  fabric().adaptive_routing = "AR_INFO";
  EXPECT_THAT(One({"H0", "H2"}).notes, ElementsAre(StartsWith("adaptive routing is on")));
  fabric().modes.resize(3);
  fabric().modes[2].private_tables = true;
  EXPECT_THAT(Text({"H0", "H2"}), StartsWith("L2_0 forwards by private tables"));
  SetGroup(fabric(), 2, Lid{3}, {});
  fabric().groups[2].further_tables = {{.static_ports = {kNoRoute, 1, 1, 2}}};
  EXPECT_TRUE(One({"H0", "H2"}).arrives());
  EXPECT_THAT(Text({"H0", "H3"}), StartsWith("switches have several private tables"));
  fabric().unicast.reset();
  EXPECT_THAT(Text({"H0", "H2"}), StartsWith("the evidence has no forwarding tables"));
}

TEST_F(Tracing, ShowsThePlaneOfThePortThatIsNamed) {
  fabric() = Routed(Doubled(Tree()));
  EXPECT_THAT(One({"H0", "H2"}).notes, ElementsAre("this is plane 1; it arrives on 2 of 2 planes"));
  EXPECT_THAT(One({"H0 port 2", "H2"}).notes, ElementsAre(StartsWith("this is plane 2")));
  EXPECT_THAT(One({"H0", "L2_0'"}).notes,
              ElementsAre("this is plane 2; it arrives on 1 of 1 plane"));
  EXPECT_EQ(One({"L1_0", "L2_0'"}).summary, "the two ports have no plane in common");
}

TEST_F(Tracing, ListsUpTo256RoutesAndShowsEightThatFail) {
  fabric() = Routed(AssignLids(Pgft({{130, 2}, {1, 1}})));
  EXPECT_EQ(LinesWith("delivered", Text({"H0", "H[1-256]"})), 256);
  EXPECT_EQ(Text({"H0", "H[1-257]"}), "all 257 routes arrive\n");
  for (Lid lid{2}; lid <= Lid{258}; lid = lid + 1) fabric().unicast->Set(0, lid, kNoRoute);
  const std::string text = Text({"H0", "H[1-259]"});
  EXPECT_EQ(LinesWith("FAIL  H0 port 1 -> H", text), 256);
  EXPECT_EQ(LinesWith("from H0", text), 8);
  EXPECT_THAT(text, EndsWith("\n\nFAIL  257 of 259 routes do not arrive\n"));
}

TEST_F(Tracing, RefusesOver65536Routes) {
  fabric() = Routed(AssignLids(Pgft({{130, 2}, {1, 1}})));
  EXPECT_EQ(Trace(evidence, {"H[0-255]", "H[0-255]"}).size(), 256 * 255);
  EXPECT_THAT(Text({"H[0-255]", "H[0-256]"}), StartsWith("this would trace 65,792 routes"));
}

TEST_F(Tracing, WritesTheKeysThatApplyAsJson) {
  const std::string leaf = R"({"name":"L1_0","guid":"0x0002c90000200000","port":)";
  const std::string host = R"({"name":"H0","guid":"0x0002c90000100001","port":1,"lid":1})";
  EXPECT_EQ(
      Json({"H0", "L1_0"}),
      R"({"schema":1,"verdict":"pass","fate":"delivered","summary":"deliveredin1hop","from":)" +
          host + R"(,"to":)" + leaf + R"(0,"lid":5},"dlid":5,"hops":[{"depth":0,"from":)" + host +
          R"(,"to":)" + leaf + R"(1,"lid":5},"rate":"4xQDR"}]})");
  AddSl2Vl();
  EXPECT_THAT(Json({"H0", "H1", 2}), AllOf(HasSubstr(R"("sls":[2])"), HasSubstr(R"("vls":[3])")));
  EXPECT_THAT(Json({"H0", "H[1-2]"}),
              AllOf(HasSubstr(R"("summary":"all2routesarrive")"), HasSubstr(R"("routes":[{)")));
  EditPort(0, 2, [](Port& port) { port.rate = {}; });
  EXPECT_THAT(Json({"L1_0", "H1"}), Not(HasSubstr("rate")));
  EXPECT_THAT(Text({"L1_0", "H1"}), HasSubstr("H1 port 1\ndelivered"));
}

class TracingATree : public Tracing {
 protected:
  static constexpr Mgid kMgid{0xff12'0000'0000'0000, 1};

  // By switch.
  void SetBits(const std::vector<std::vector<PortNum>>& ports) {
    MulticastTables tables;
    for (NodeId at = 0; at < ports.size(); ++at) {
      for (const PortNum port : ports[at]) tables.Set(kFirstMlid, {at, port});
    }
    evidence.Attach(tables);
  }
  Member Host(size_t n, JoinState state = kFullMember) { return {topology().hosts()[n], state}; }
  void SetGroups(const std::vector<std::vector<Member>>& groups, bool members_known = true) {
    Membership membership{.members_known = members_known};
    for (const std::vector<Member>& members : groups) {
      membership.groups.push_back(
          {{kMgid.high, membership.groups.size() + 1}, kFirstMlid, 0xFFFF, 2, members});
    }
    evidence.Attach(membership);
  }
};

TEST_F(TracingATree, IndentsBranchesAndRemarksOnThoseThatEnd) {
  SetBits({{0, 1, 2, 3, 9}, {}, {1, 2}});
  SetGroups({{Host(0), Host(2), Host(3, kSendOnlyNonMember)}});
  EXPECT_EQ(Text({"H0", "ff12::1"}),
            "from H0 port 1 to 0xC000 on SL 2\n"
            "  H0 port 1 -> L1_0 port 1        4xQDR\n"
            "    L1_0 port 0                   (no member)\n"
            "    L1_0 port 2 -> H1 port 1      4xQDR  (no member)\n"
            "    L1_0 port 3 -> L2_0 port 1    4xQDR\n"
            "      L2_0 port 2 -> L1_1 port 3  4xQDR  (goes no further)\n"
            "L1_0 has a bit for port 9, which has no cable\n"
            "H2 port 1 gets nothing\n"
            "FAIL  it misses 1 of 1 member\n");
  EXPECT_THAT(Json({"H0", "0xC000", 1}), HasSubstr(R"("lid":1},"dlid":49152,"sls":[1])"));
}

TEST_F(TracingATree, ExpectsTheMembersOfTheSourcesGroupsOrElseOfAll) {
  SetBits({{1, 2, 3}, {3}, {1, 2}});
  SetGroups({{Host(0), Host(1)}, {Host(2)}});
  EXPECT_THAT(Text({"H0", "0xC000"}),
              AllOf(EndsWith("delivered to 1 port\n"), Not(HasSubstr("member"))));
  EXPECT_EQ(One({"H3", "0xC000"}).summary, "it misses 1 of 3 members");
  EXPECT_EQ(One({"L2_0", "0xC000"}).summary, "it misses 1 of 3 members");
  SetGroups({{Host(0), Host(2)}}, /*members_known=*/false);
  EXPECT_THAT(Text({"H0", "0xC000"}),
              EndsWith("the members are unknown: add opensm-sa.dump\ndelivered to 1 port\n"));
}

TEST_F(TracingATree, FailsWhereItReachesNoPort) {
  SetBits({{1, 2, 3}, {}, {0}});
  EXPECT_EQ(Text({"L2_0", "0xC000"}),
            "from L2_0 to 0xC000\nthe members are unknown: add opensm-sa.dump\n"
            "FAIL  it reaches no port\n");
  EditPort(0, 3, [](Port& port) { port.state = PortState::kInit; });
  const PortId unplugged = topology().PortOf(0, 2);
  fabric().topology = topology().Unplugged({&unplugged, 1});
  AddSl2Vl();
  EXPECT_THAT(Text({"H0", "0xC000", 0}),
              AllOf(HasSubstr("L1_0 port 2                 (no cable)\n"),
                    HasSubstr("VL 1  (the link is not Active)\n"), EndsWith("reaches no port\n")));
  EXPECT_EQ(LinesWith("rate", RenderJourneysJson(topology(), Trace(evidence, {"H0", "0xC000"}))),
            2);
  fabric().sl2vl->Set(0, topology().hosts()[0], VlMap{0xF});
  EXPECT_EQ(One({"H0", "0xC000", 0}).hops.size(), 1);
}

TEST_F(TracingATree, NamesTheFirstSwitchThatGetsASecondCopy) {
  fabric() = Routed(Tree(2));
  SetBits({{1, 3, 4}, {3, 4}, {1, 2}, {1, 2}});
  const std::string text = Text({"H0", "0xC000"});
  EXPECT_EQ(LinesWith("(a second copy)", text), 2);
  EXPECT_THAT(text, EndsWith("FAIL  it reaches L1_0 more than once\n"));
}

TEST_F(TracingATree, NeedsTheTablesAndForAnMgidTheGroups) {
  EXPECT_THAT(Text({"H0", "0xC000"}), StartsWith("the evidence has no multicast tables"));
  SetBits({{1, 2}});
  EXPECT_THAT(Text({"H0", "ff12::1"}), StartsWith("an MGID needs the groups"));
  SetGroups({{Host(0), Host(1)}});
  EXPECT_EQ(Text({"H0", "ff12::2"}), "no group has the MGID ff12::2");
  EXPECT_THAT(Text({"H0", "fe80::1"}), StartsWith("no port has"));
  EXPECT_THAT(Text({"H0", "0xC001"}), StartsWith("from H0 port 1 to 0xC001\n"));
}

}  // namespace
}  // namespace ibverify
