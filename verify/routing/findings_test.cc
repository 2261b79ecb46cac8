// What each result says, on tables written by hand.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/shapes.h"
#include "src/fabric/generate/wiring.h"
#include "verify/forwarding/testing.h"
#include "verify/routing/credit/credit_loop.h"
#include "verify/routing/survey/route_survey.h"
#include "verify/routing/testing.h"

namespace ibverify {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::StartsWith;

Results Judge(const Fabric& fabric) { return JudgeRouting(fabric); }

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
    if (topology.PortAt(lid) == kNone) continue;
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

TEST(Summaries, OfAFabricInWhichNoPairArrives) {
  Results results = Judge(RoutedBy(AssignLids(Ring(3)), [](NodeId, NodeId) { return kNone - 1; }));
  for (const char* id : {"route.credit-loop-free", "route.management-credit-loop-free",
                         "route.minimal", "route.balanced"}) {
    EXPECT_EQ(results[id].reason, "no pair arrives") << id;
  }
}

TEST(Loops, ThatNeedAGroupsPortOnlyMayHappen) {
  Fabric fabric = OneWayRing(4);
  SetGroup(fabric, 0, Lid{1}, {2});
  Results results = Judge(fabric);
  EXPECT_EQ(results["route.loop-free"].summary, "3 pairs with a branch that loops");
  EXPECT_EQ(results["route.loop-free"].witnesses.at(0).text,
            "packets for lid 1 (H0 port 1) may, by an adaptive port, go round S0 port 2 -> S1 port "
            "3 -> S2 port 3 -> S3 port 3 -> S0: 3 pairs");
  // The group is used on the second of a path's two SLs.
  fabric.modes.assign(4, {.adaptive_sls = 0b10});
  SetPathSls(fabric, 0b11);
  EXPECT_THAT(Judge(fabric)["route.loop-free"].witnesses.at(0).places, SizeIs(4));
}

TEST(Loops, BackOverOneCableNeedTheStaticPort) {
  // Both LIDs have one group at the spine. Only a static port may be the one of arrival.
  Fabric fabric = TwoLevels(2, 2, 1);
  SetGroup(fabric, 2, Lid{3}, {1, 2});
  SetGroup(fabric, 2, Lid{4}, {1, 2});
  EXPECT_EQ(Judge(fabric)["route.loop-free"].violations, 0);
  fabric.unicast->Set(2, Lid{4}, 1);
  EXPECT_EQ(Judge(fabric)["route.loop-free"].violations, 2);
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

TEST(CreditLoops, ShowTheLowestLidAndTheNearestSourceOfATurn) {
  const Fabric ring =
      RoutedBy(AssignLids(Ring(5, 2)), [](NodeId at, NodeId) { return (at + 1) % 5; });
  EXPECT_THAT(Judge(ring)["route.credit-loop-free"].witnesses.at(0).steps.at(3),
              EndsWith("as H6 port 1 sends to lid 1 (H0 port 1)"));
}

TEST(CreditLoops, ShowAStaticCycleRatherThanAShorterAdaptiveOne) {
  Wiring wiring;
  for (int n = 0; n < 5; ++n) wiring.AddSwitch("S" + std::to_string(n));
  for (int n = 0; n < 5; ++n) wiring.Connect(n, wiring.AddHost());
  for (int n = 0; n < 5; ++n) wiring.Connect(n, (n + 1) % 5);
  wiring.Connect(0, 2);
  Fabric fabric =
      RoutedBy(AssignLids(wiring.Build()), [](NodeId at, NodeId) { return (at + 1) % 5; });
  SetGroup(fabric, 0, Lid{4}, {4});
  EXPECT_EQ(Judge(fabric)["route.credit-loop-free"].witnesses.at(0).text,
            "5 links can wait for each other forever, from S0 port 2 on; 6 links are on this loop "
            "or on one that joins it");
}

TEST(CreditLoops, AreOnlyPossibleIfAnyTurnNeedsAGroup) {
  Fabric fabric = OneWayRing(3);
  fabric.unicast->Set(0, Lid{3}, 3);
  SetGroup(fabric, 0, Lid{3}, {2, 3});
  const Witness loop = Judge(fabric)["route.credit-loop-free"].witnesses.at(0);
  EXPECT_THAT(loop.text, StartsWith("a possible deadlock"));
  EXPECT_THAT(loop.steps,
              ElementsAre(EndsWith(", by an adaptive branch"), EndsWith(")"), EndsWith(")")));
}

TEST(CreditLoops, HaveCausesUpToThe256th) {
  const Fabric fabric = OneWayRing(3);
  const std::vector loops(257, RouteSurvey(fabric).dependencies.CreditLoops().at(0));
  const auto tree = [](Channel, Channel) { return "a tree turns"; };
  const std::vector<Witness> witnesses = DescribeCreditLoops(fabric, loops, kDataTraffic, tree);
  EXPECT_THAT(witnesses[255].steps.at(0), HasSubstr("H0 port 1 sends"));
  EXPECT_EQ(witnesses[256].steps.at(0), "S0 port 2 waits for S1 port 3");
  EXPECT_THAT(DescribeCreditLoops({fabric.topology}, loops, kDataTraffic, tree)[0].steps.at(0),
              EndsWith(", as a tree turns"));
  EXPECT_EQ(DescribeCreditLoops({fabric.topology}, loops, kDataTraffic)[0].steps.at(0),
            "S0 port 2 waits for S1 port 3");
}

// The hosts reach each other directly, and the switches the long way round.
Fabric RingWithAManagementLoop() {
  Fabric fabric = OneWayRing(3);
  const Fabric direct = Routed(fabric.topology);
  for (NodeId at = 0; at < 3; ++at) {
    for (const uint16_t lid : {1, 2, 3})
      fabric.unicast->Set(at, Lid{lid}, direct.unicast->Get(at, Lid{lid}));
  }
  return fabric;
}

TEST(ManagementLoops, AreShownInFullUnlessDataRoutesMakeThem) {
  Results results = Judge(RingWithAManagementLoop());
  EXPECT_EQ(results["route.credit-loop-free"].status, Status::kPass);
  EXPECT_EQ(results["route.management-credit-loop-free"].witnesses.at(0).steps.at(0),
            "S0 port 2 waits for S1 port 3, as H0 port 1 sends to lid 6 (S2)");
  const Result known = Judge(OneWayRing(3))["route.management-credit-loop-free"];
  ASSERT_THAT(known.witnesses, SizeIs(1));
  EXPECT_EQ(known.witnesses[0].text, "1 loop that route.credit-loop-free shows already");
}

TEST(ManagementLoops, AmongAggregationNodesCountWhetherOrNotSomeTableDropsSl0) {
  // The aggregation nodes have LIDs 1 to 3, which go one way round the ring.
  Wiring wiring;
  for (int n = 0; n < 3; ++n) wiring.AddSwitch("S" + std::to_string(n));
  for (int n = 0; n < 3; ++n) wiring.Connect(n, wiring.AddCa("Aggregation Node"));
  for (int n = 0; n < 3; ++n) wiring.Connect(n, (n + 1) % 3);
  for (int n = 0; n < 2; ++n) wiring.Connect(0, wiring.AddHost());
  Fabric fabric = Routed(AssignLids(wiring.Build()));
  for (NodeId at = 0; at < 3; ++at) {
    fabric.unicast->Set(at, Lid{1} + (at + 2) % 3, PortTowards(fabric.topology, at, (at + 1) % 3));
  }
  for (const uint64_t unused_map : {0x0, 0xF}) {
    fabric.sl2vl.emplace(fabric.topology).Set(2, fabric.topology.PortOf(0, 2), VlMap{unused_map});
    Results results = Judge(fabric);
    EXPECT_EQ(results["route.credit-loop-free"].status, Status::kPass);
    EXPECT_EQ(results["route.management-credit-loop-free"].violations, 1);
  }
}

TEST(ManagementLoops, NeedTheSlsOfTheirRoutesOnlyIfOneVlHasACycle) {
  const auto without_their_sls = [](Fabric fabric) {
    PathSls& sls = fabric.path_sls.emplace(fabric.topology);
    for (const PortId host : fabric.topology.hosts()) {
      sls.Add(host, std::vector<SlMask>(fabric.topology.hosts().size() + 1, 1));
    }
    return Judge(fabric)["route.management-credit-loop-free"].status;
  };
  EXPECT_EQ(without_their_sls(RingWithAManagementLoop()), Status::kSkipped);
  EXPECT_EQ(without_their_sls(TwoLevels(2, 2, 2)), Status::kPass);
  EXPECT_EQ(without_their_sls(OneWayRing(3)), Status::kWarn);
}

TEST(PathSls, ThatLeaveOutAPairAreRefusedUnlessItsSourceHasNoLid) {
  const Topology tree = AssignLids(Pgft({{1, 3}, {1, 2}}));
  for (Fabric fabric : {Routed(tree), RoutedAdaptively(tree)}) {
    PathSls& sls = fabric.path_sls.emplace(tree);
    for (const PortId host : tree.hosts().first(2)) sls.Add(host, std::vector<SlMask>(4, 1));
    EXPECT_THAT([&] { Judge(fabric); },
                testing::ThrowsMessage<InputError>(
                    HasSubstr("no SL is given for the path from H2 port 1 to lid 1")));
    fabric.topology =
        tree.Edited([&](auto, std::span<Port> ports) { ports[tree.hosts()[2]].lid = kNoLid; });
    EXPECT_EQ(Judge(fabric)["route.reachable"].summary.substr(0, 6), "2 of 6");
  }
}

TEST(CreditLoops, OnPathSlsNameTheLaneAndNeedNoAdvice) {
  Fabric fabric = OneWayRing(3);
  SetPathSls(fabric, 1 << 2);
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
  EXPECT_EQ(status(5), Status::kPass);
  EXPECT_EQ(status(0), Status::kFail);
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

TEST(LostRoutes, KeepTheirKeysWhenLidsChange) {
  const auto key = [](unsigned base_lid, unsigned offset) {
    const Topology tree = AssignLids(Pgft({{1, 2}, {1, 1}}), 1);
    Fabric fabric = Routed(tree.Edited([&](auto, std::span<Port> ports) {
      ports[tree.hosts()[1]].lid = static_cast<Lid>(base_lid);
    }));
    fabric.unicast->Set(0, static_cast<Lid>(base_lid + offset), kNoRoute);
    return Judge(fabric)["route.reachable"].witnesses.at(0).key;
  };
  EXPECT_EQ(key(20, 1), key(30, 1));
  EXPECT_NE(key(20, 0), key(20, 1));
}

TEST(LostRoutes, OfHostsCabledBackToBackNameTheirCable) {
  Wiring wiring;
  wiring.AddSwitch("S");
  wiring.Connect(0, wiring.AddHost());
  const Wiring::Handle first = wiring.AddHost();
  wiring.Connect(first, wiring.AddHost());
  EXPECT_EQ(Judge(Routed(AssignLids(wiring.Build())))["route.reachable"].witnesses.at(1).text,
            "the cable H1 port 1 - H2 port 1 leads to no switch, and so not to lid 1 (H0 port 1): "
            "1 pair");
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
  using enum PortState;
  for (const std::pair<PortState, PortState>& states :
       {std::pair(kInit, kActive), {kInit, kUnknown}, {kActive, kInit}}) {
    Fabric fabric = TwoLevels(2, 2, 1);
    const PortId host = fabric.topology.hosts()[0];
    fabric.topology = fabric.topology.Edited([&](auto, std::span<Port> ports) {
      std::tie(ports[host].state, ports[ports[host].peer].state) = states;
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

TEST(LowerBound, CountsTheRoutesIntoALeafToo) {
  // The first leaf has one uplink, and of the other's two hosts one has no LID.
  const Topology tree = AssignLids(Pgft({{2, 2}, {1, 1}, {1, 2}}));
  const PortId cut = tree.PortOf(0, 4);
  EXPECT_EQ(LowerBound(tree.Unplugged({&cut, 1}).Edited(
                [&](auto, std::span<Port> ports) { ports[tree.hosts()[3]].lid = kNoLid; })),
            2 * 2);
}

TEST(LowerBound, LetsAnAdaptiveSwitchDivideTheRoutesToOneLid) {
  // A leaf's 20 routes out, over 3 links.
  const Fabric fabric = RoutedAdaptively(AssignLids(Pgft({{2, 6}, {1, 3}})));
  EXPECT_EQ(MetricOf(Judge(fabric)["route.balanced"], "lower_bound"), 7);
}

// Two leaves of four hosts, so a bound of 8. Each sends so many of the other's LIDs by the first of
// two spines.
Result BalanceWith(unsigned lids_by_first_spine, LinkRate of_second_spine = {4, Speed::kQdr}) {
  Fabric fabric = TwoLevels(4, 2, 2);
  for (unsigned n = lids_by_first_spine; n < 4; ++n) {
    fabric.unicast->Set(0, Lid{5} + n, 6);
    fabric.unicast->Set(1, Lid{1} + n, 6);
  }
  fabric.topology = fabric.topology.Edited([&](auto, std::span<Port> ports) {
    for (const PortNum number : {1, 2}) {
      Port& port = ports[fabric.topology.PortOf(3, number)];
      port.rate = ports[port.peer].rate = of_second_spine;
    }
  });
  return Judge(fabric)["route.balanced"];
}

TEST(Balance, GivesATreeOneAndAHalfTimesItsBound) {
  EXPECT_EQ(BalanceWith(3).status, Status::kPass);
  EXPECT_EQ(BalanceWith(4).violations, 4);
  EXPECT_EQ(BalanceWith(4).witnesses.at(0).text,
            "L1_0 port 5 towards L2_0 carries 16 routes to 4 LIDs, 2.0 times the lower bound");
}

TEST(Balance, GivesALinkThatIsFasterThanTheMeanThatMuchMore) {
  EXPECT_EQ(BalanceWith(4, {2, Speed::kQdr}).status, Status::kPass);
  EXPECT_EQ(BalanceWith(4, {1, Speed::kEdr}).status, Status::kWarn);
  EXPECT_EQ(BalanceWith(4, {}).status, Status::kWarn);
  EXPECT_EQ(BalanceWith(1, {1, Speed::kSdr}).status, Status::kPass);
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
