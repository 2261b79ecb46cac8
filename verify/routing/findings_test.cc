// What each result says, on tables written by hand.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/shapes.h"
#include "src/fabric/generate/wiring.h"
#include "src/fabric/topology_builder.h"
#include "verify/routing/survey/fault_counts.h"
#include "verify/routing/testing.h"

namespace ibverify {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::StartsWith;

Results Judge(const Fabric& fabric) {
  Evidence evidence;
  evidence.fabric = fabric;
  return JudgeRouting(evidence);
}

PortNum PortTowards(const Topology& topology, NodeId at, NodeId neighbour) {
  for (const Port& port : topology.PortsOf(at)) {
    if (topology.Neighbour(topology.PortOf(at, port.number)) == neighbour) return port.number;
  }
  return kNoRoute;
}

// `next(at, home)` is the switch after `at`, for LIDs that `home` delivers.
template <class Next>
Fabric RoutedBy(const Topology& topology, Next next) {
  Fabric fabric{topology, UnicastTables(topology.switch_count(), topology.top_lid())};
  for (Lid lid{1}; lid <= topology.top_lid(); lid = lid + 1) {
    const Port& owner = topology.port(topology.PortAt(lid));
    const Port& last = owner.cabled() ? topology.port(owner.peer) : owner;
    for (NodeId at = 0; at < topology.switch_count(); ++at) {
      fabric.unicast->Set(
          at, lid, at == last.node ? last.number : PortTowards(topology, at, next(at, last.node)));
    }
  }
  return fabric;
}

// Host n has LID n + 1, on port 1 of switch n. Everything goes the same way round.
Fabric OneWayRing(unsigned size) {
  return RoutedBy(AssignLids(Ring(size)), [&](NodeId at, NodeId) { return (at + 1) % size; });
}

// All through the first spine.
Fabric TwoLevels(unsigned hosts, unsigned leaves, unsigned spines) {
  return RoutedBy(AssignLids(Pgft({{hosts, leaves}, {1, spines}})), [&](NodeId at, NodeId home) {
    return at < leaves ? std::max(leaves, home) : home < leaves ? home : 0;
  });
}

double LowerBound(const Topology& topology) {
  return MetricOf(
      Judge(RoutedBy(topology, [](NodeId, NodeId) { return kNone - 1; }))["route.balanced"],
      "lower_bound");
}

TEST(Summaries, OfASoundTree) {
  Results results = Judge(TwoLevels(2, 100, 1));
  EXPECT_EQ(results["topology.consistent"].summary,
            "cables agree, addresses are unique, all is connected");
  EXPECT_EQ(results["topology.link-rate"].summary,
            "none of 300 links is narrower or slower than expected");
  EXPECT_EQ(results["route.reachable"].summary, "all 39,800 pairs arrive");
  EXPECT_EQ(results["route.switch-reachable"].summary, "every host reaches every switch");
  EXPECT_EQ(MetricOf(results["route.switch-reachable"], "routes"), 200 * 101);
  EXPECT_EQ(results["route.loop-free"].summary, "no route comes back to a switch");
  EXPECT_EQ(results["route.credit-loop-free"].summary, "no credit loop on one VL");
  EXPECT_EQ(results["route.credit-loop-free"].advice, "");
  EXPECT_EQ(results["route.minimal"].summary,
            "every route is a shortest one; the longest has 4 hops");
  EXPECT_EQ(results["route.balanced"].summary,
            "the busiest link has 396 routes, against a lower bound of 396");
}

TEST(Summaries, OfABrokenRing) {
  Fabric fabric = OneWayRing(4);
  fabric.unicast->Set(0, Lid{1}, fabric.unicast->Get(0, Lid{2}));
  fabric.unicast->Set(0, fabric.topology.PortsOf(0)[0].lid, kNoRoute);
  Results results = Judge(fabric);
  EXPECT_EQ(results["route.reachable"].summary, "3 of 12 pairs never arrive");
  EXPECT_EQ(results["route.loop-free"].summary, "3 pairs caught in a loop");
  EXPECT_EQ(results["route.switch-reachable"].summary,
            "4 of 16 routes from hosts to switches never arrive");
  EXPECT_EQ(results["route.minimal"].summary, "3 pairs on a detour; the longest has 5 hops");
  EXPECT_EQ(results["route.credit-loop-free"].summary, "1 credit loop on one VL");
}

TEST(Summaries, OfOneSwitchAndOfOneHost) {
  const auto with_hosts = [](unsigned hosts) {
    return Judge(RoutedBy(AssignLids(Pgft({{hosts}, {1}})), [](NodeId, NodeId) { return 0; }));
  };
  EXPECT_EQ(with_hosts(2)["route.balanced"].summary,
            "there is no link between switches to overload");
  EXPECT_EQ(with_hosts(1)["route.reachable"].reason, "the fabric has no pair of hosts");
}

TEST(Loops, NameEightPortsAtMost) {
  const auto loop_of = [](unsigned size) {
    Fabric fabric = OneWayRing(size);
    fabric.unicast->Set(0, Lid{1}, fabric.unicast->Get(0, Lid{2}));
    return Judge(fabric)["route.loop-free"].witnesses.at(0);
  };
  EXPECT_THAT(loop_of(8).text, EndsWith("S7 port 3 -> S0: 7 pairs"));
  EXPECT_THAT(loop_of(8).places, SizeIs(8));
  EXPECT_THAT(loop_of(9).text, EndsWith("S7 port 3 -> ... -> S0: 8 pairs"));
  EXPECT_THAT(loop_of(3).trace, ElementsAre("--from", "0x0002c90000100003", "--to", "1"));
}

TEST(CreditLoops, ShowARouteForEachOfSixtyFourTurns) {
  const Witness small = Judge(OneWayRing(3))["route.credit-loop-free"].witnesses.at(0);
  EXPECT_EQ(small.text, "3 links can wait for each other forever, from S0 port 2 on");
  EXPECT_EQ(small.size, 3);
  EXPECT_EQ(small.steps.at(0),
            "S0 port 2 waits for S1 port 3, as H0 port 1 sends to lid 3 (H2 port 1)");
  EXPECT_THAT(small.trace, ElementsAre("--from", "0x0002c90000100001", "--to", "3"));
  const auto steps = [](unsigned size) {
    return Judge(OneWayRing(size))["route.credit-loop-free"].witnesses.at(0).steps;
  };
  EXPECT_THAT(steps(64), SizeIs(64));
  EXPECT_THAT(steps(66), SizeIs(65));
  EXPECT_EQ(steps(66).back(), "and 2 more turns");
}

TEST(CreditLoops, OnPathSlsNameTheLaneAndNeedNoAdvice) {
  Fabric fabric = OneWayRing(3);
  PathSls& sls = fabric.path_sls.emplace(fabric.topology);
  for (const PortId host : fabric.topology.hosts()) sls.Add(host, std::vector<SlMask>(4, 1 << 2));
  const Result result = Judge(fabric)["route.credit-loop-free"];
  EXPECT_EQ(result.summary, "1 credit loop with the path SLs given, taking SL n as VL n");
  EXPECT_THAT(result.witnesses.at(0).steps.at(0), StartsWith("S0 port 2 VL2 waits for"));
  EXPECT_THAT(result.witnesses.at(0).steps.at(0), EndsWith(" on SL 2"));
  EXPECT_EQ(result.advice, "");
}

TEST(CreditLoops, ThatOnlyAFifthVlWouldBreakNeedTheSl2VlTables) {
  const auto status = [](unsigned sl_of_first_host) {
    Fabric fabric = OneWayRing(3);
    PathSls& sls = fabric.path_sls.emplace(fabric.topology);
    for (const PortId host : fabric.topology.hosts()) {
      const unsigned sl = host == fabric.topology.hosts()[0] ? sl_of_first_host : 0;
      sls.Add(host, std::vector<SlMask>(4, 1 << sl));
    }
    return Judge(fabric)["route.credit-loop-free"].status;
  };
  EXPECT_EQ(status(1), Status::kPass);
  EXPECT_EQ(status(4), Status::kWarn);
}

TEST(LostRoutes, CountTheirLidsAndKeepTheirKeysApart) {
  const auto lacking = [](std::initializer_list<NodeId> switches, uint16_t lids) {
    Fabric fabric = TwoLevels(2, 4, 1);
    for (const NodeId at : switches) {
      for (Lid lid{1}; lid <= Lid{lids}; lid = lid + 1) fabric.unicast->Set(at, lid, kNoRoute);
    }
    return Judge(fabric)["route.reachable"].witnesses.at(0);
  };
  EXPECT_THAT(lacking({1}, 2).text, EndsWith("lid 1 (H0 port 1) and 1 more LID: 4 pairs"));
  EXPECT_NE(lacking({1}, 1).key, lacking({1}, 2).key);
  EXPECT_NE(lacking({1, 2}, 1).key, lacking({1, 3}, 1).key);
  EXPECT_THAT(lacking({1, 2}, 1).places, SizeIs(2));
}

TEST(LostRoutes, ToAHostWithoutALidHaveNothingToTrace) {
  Fabric fabric = TwoLevels(2, 2, 1);
  fabric.topology = fabric.topology.Edited(
      [&](auto, std::span<Port> ports) { ports[fabric.topology.hosts()[0]].lid = kNoLid; });
  const Witness witness = Judge(fabric)["route.reachable"].witnesses.at(0);
  EXPECT_EQ(witness.text, "H0 port 1 has no LID: 3 pairs");
  EXPECT_THAT(witness.trace, IsEmpty());
}

TEST(LostRoutes, NameTheStateOfWhicheverEndIsNotActive) {
  for (const bool at_host : {true, false}) {
    Fabric fabric = TwoLevels(2, 2, 1);
    const PortId host = fabric.topology.hosts()[0];
    fabric.topology = fabric.topology.Edited([&](auto, std::span<Port> ports) {
      ports[at_host ? host : ports[host].peer].state = PortState::kInit;
    });
    EXPECT_THAT(Judge(fabric)["route.reachable"].witnesses.at(0).text, HasSubstr("is Init, not"));
  }
}

TEST(Detours, BlameTheFirstSwitchThatSendsNoCloser) {
  const Result result = Judge(OneWayRing(5))["route.minimal"];
  EXPECT_EQ(result.violations, 10);
  EXPECT_EQ(result.witnesses.at(0).text,
            "S0 (lid 6) sends lid 4 (H3 port 1) and 1 more LID to port 2, towards S1, which is no "
            "closer: 2 pairs");
}

// Only routes within a leaf arrive here, so the bound comes from the cuts alone.
TEST(LowerBound, IsThatOfTheTightestLeafOrPod) {
  // A leaf sends all its 2 hosts' routes to one of 10 LIDs by one of 3 links.
  EXPECT_EQ(LowerBound(AssignLids(Pgft({{2, 6}, {1, 3}}))), 2 * 4);
  // A pod's 8 hosts reach 16 over 2 links.
  EXPECT_EQ(LowerBound(AssignLids(Pgft({{2, 4, 3}, {1, 2, 1}}))), 8 * 16 / 2);
  EXPECT_EQ(LowerBound(AssignLids(Pgft({{2, 2, 2, 3}, {1, 2, 2, 1}}))), 8 * 16 / 4);
}

TEST(LowerBound, DoesNotTakeASpineWithFewHostsForALeaf) {
  // Two pods of two leaves under one switch each, which has a host of its own.
  Wiring wiring;
  for (int n = 0; n < 7; ++n) wiring.AddSwitch("S" + std::to_string(n));
  for (int n = 0; n < 6; ++n) {
    for (int hosts = n < 4 ? 4 : 1; hosts > 0; --hosts) wiring.Connect(n, wiring.AddHost());
    wiring.Connect(n, n < 4 ? 4 + n / 2 : 6);
  }
  EXPECT_EQ(LowerBound(AssignLids(wiring.Build())), 9 * 9);
}

TEST(Balance, GivesAMeshThreeTimesItsBound) {
  const Result ring = Judge(OneWayRing(7))["route.balanced"];
  EXPECT_EQ(MetricOf(ring, "max_routes_per_link"), 21);
  EXPECT_EQ(MetricOf(ring, "lower_bound"), 6);
  EXPECT_EQ(ring.summary,
            "7 links overloaded; the busiest link has 21 routes, against a lower bound of 6");
  EXPECT_EQ(Judge(OneWayRing(4))["route.balanced"].status, Status::kPass);
}

TEST(Balance, HasAHistogramOfEveryLink) {
  const auto bars = [](const Fabric& fabric) {
    std::vector<std::string> used;
    for (const Result result = Judge(fabric)["route.balanced"];
         const Table::Row& row : result.tables.at(0).rows) {
      if (row.values.at(0) != 0) used.push_back(fmt::format("{}: {}", row.label, row.values[0]));
    }
    return used;
  };
  EXPECT_THAT(bars(TwoLevels(2, 2, 2)), ElementsAre("0: 4", "4: 4"));
  EXPECT_THAT(bars(TwoLevels(6, 2, 2)), ElementsAre("0-1: 4", "36-37: 4"));
}

TEST(Balance, TakesAFabricWithHalfItsLinksWithinALevelForAMesh) {
  Wiring wiring;
  for (int n = 0; n < 4; ++n) wiring.AddSwitch("S" + std::to_string(n));
  for (int n = 0; n < 3; ++n) {
    for (const Wiring::Handle peer : {wiring.AddHost(), (n + 1U) % 3, 3U}) wiring.Connect(n, peer);
  }
  const Result result = Judge(RoutedBy(AssignLids(wiring.Build()), [](NodeId at, NodeId home) {
    return at == 3 ? home : 3;
  }))["route.balanced"];
  EXPECT_EQ(result.summary, "the busiest link has 2 routes, against a lower bound of 1");
}

TEST(Islands, AreAllButTheLargestPart) {
  Wiring wiring;
  for (int n = 0; n < 4; ++n) wiring.AddSwitch("S" + std::to_string(n));
  for (const int at : {0, 0, 1, 2, 3}) wiring.Connect(at, wiring.AddHost());
  for (const int at : {2, 3}) wiring.Connect(1, at);
  const Result result = Judge({.topology = wiring.Build()})["topology.consistent"];
  EXPECT_EQ(result.summary, "1 fault in the topology");
  EXPECT_THAT(result.witnesses.at(0).text, EndsWith("S0 and its part (1 switch, 2 end ports)"));
}

TEST(SilentPeers, AreReportedUnlessTheirOwnCableIsInDoubt) {
  const auto of_switch = [](PortNum number) {
    return PortFacts{
        .node = {Guid{1}, NodeType::kSwitch}, .number = number, .state = PortState::kActive};
  };
  const PortFacts host{.node = {Guid{2}}, .number = 1};
  TopologyBuilder builder;
  builder.AddCable(of_switch(1), host);
  builder.AddCableEnd(of_switch(2), host);
  builder.AddPort(of_switch(3));
  const Result result = Judge({.topology = builder.Build()})["topology.consistent"];
  ASSERT_THAT(result.witnesses, SizeIs(2));
  EXPECT_THAT(result.witnesses[0].text, HasSubstr("port 2 is said to lead"));
  EXPECT_THAT(result.witnesses[1].text, HasSubstr("port 3 is Active, but its far end"));
}

TEST(Lanes, MatterWithoutPathSlsOnlyWhereSl0IsDropped) {
  Fabric fabric = OneWayRing(3);
  fabric.sl2vl.emplace(fabric.topology).Set(1, fabric.topology.PortOf(0, 2), VlMap{0xF1});
  EXPECT_FALSE(Forwarding(fabric).sls_matter());
  fabric.sl2vl->Set(1, fabric.topology.PortOf(0, 2), VlMap{0x1F});
  EXPECT_TRUE(Forwarding(fabric).sls_matter());
  EXPECT_THAT(Judge(fabric)["route.reachable"].witnesses.at(0).text,
              StartsWith("S0 port 2 maps the SL of packets for lid 2 (H1 port 1) and 1 more LID"));
}

TEST(FaultCounts, AddUpRoutesAndCountEachDestinationOnce) {
  const Topology topology = AssignLids(Ring(3));
  const Destination later{.lid = Lid{3}, .port = topology.hosts()[2]};
  const Destination earlier{.lid = Lid{1}, .port = topology.hosts()[0]};
  FaultCounts counts(topology);
  counts.Add({Fault::kLoop, 5}, later, 8, 2);
  counts.Add({Fault::kLoop, 5}, earlier, 9, 3);
  counts.Add({Fault::kLoop, 5}, earlier, 4, 1);
  const FaultCount count = counts.Sorted().at(0);
  EXPECT_EQ(count.routes, 6);
  EXPECT_EQ(count.destinations, 2);
  EXPECT_EQ(count.source, 4);
}

}  // namespace
}  // namespace ibverify
