// What the resilience.* results say. Their figures are held to an oracle in property_tests.
#include <gmock/gmock.h>
#include <oneapi/tbb/task_arena.h>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/failures.h"
#include "src/fabric/generate/shapes.h"
#include "src/fabric/generate/wiring.h"
#include "verify/forwarding/testing.h"
#include "verify/resilience/crossings.h"
#include "verify/resilience/up_down.h"
#include "verify/resilience/whatif.h"
#include "verify/resilience/wording.h"

namespace ibverify {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::StartsWith;

enum Requirement : uint8_t { kConnected, kUpDown, kInterrupted, kBandwidth };

// Each leaf has its hosts on the first ports, and then the spines.
Topology Tree(unsigned hosts, unsigned leaves, unsigned spines) {
  return AssignLids(Pgft({{hosts, leaves}, {1, spines}}));
}

// The summary, each finding with its steps, and the advice.
std::vector<std::string> Lines(const Result& result) {
  std::vector<std::string> lines{result.summary};
  for (const Witness& witness : result.witnesses) {
    lines.push_back(witness.text);
    lines.insert(lines.end(), witness.steps.begin(), witness.steps.end());
  }
  if (!result.advice.empty()) lines.push_back(result.advice);
  return lines;
}

std::vector<std::string> InterruptedOn(int threads, const Fabric& fabric, const Loss& loss) {
  return tbb::task_arena(threads).execute(
      [&] { return Lines(JudgeLoss(fabric, loss)[kInterrupted]); });
}

TEST(NamedLoss, ThatDoesNoHarmSaysSo) {
  const std::vector<Result> results = JudgeLoss(Routed(Tree(2, 3, 2)), {});
  EXPECT_THAT(Lines(results[kConnected]), ElementsAre("no host would be cut off from the rest"));
  EXPECT_EQ(results[kUpDown].summary, "no pair would lose its last up/down path");
  EXPECT_THAT(Lines(results[kInterrupted]),
              ElementsAre("the routes of 0 of 30 pairs cross what is lost"));
  EXPECT_EQ(results[kBandwidth].summary, "every leaf and pod that is left keeps all its bandwidth");
  EXPECT_THAT(results[kBandwidth].tables, IsEmpty());
}

TEST(NamedLoss, OfTheCableBetweenTwoHostsCutsBothOff) {
  Wiring wiring;
  const Wiring::Handle first = wiring.AddHost();
  wiring.Connect(first, wiring.AddHost());
  const Fabric fabric{.topology = AssignLids(wiring.Build())};
  const Result result = JudgeLoss(fabric, {.cables = {fabric.topology.hosts()[0]}})[kConnected];
  EXPECT_EQ(result.status, Status::kFail);
  EXPECT_EQ(result.violations, 2);
}

TEST(NamedLoss, OfALeafsOnlyUplinkIsPutDownToThatLeaf) {
  const Fabric fabric = Routed(Tree(2, 3, 1));
  const std::vector<Result> results = JudgeLoss(fabric, {.cables = {fabric.topology.PortOf(1, 3)}});
  EXPECT_THAT(Lines(results[kConnected]),
              ElementsAre("2 host ports would be cut off from the rest",
                          "2 host ports on L1_1 would be cut off", "servers: H[2-3]"));
  EXPECT_THAT(Lines(results[kUpDown]),
              ElementsAre("16 of 30 pairs would lose their last up/down path",
                          "the hosts on L1_1 would have no up/down path to 4 host ports, such as "
                          "those on L1_0",
                          "servers: H[2-3]"));
  EXPECT_THAT(Lines(results[kInterrupted]),
              ElementsAre("the routes of 16 of 30 pairs cross what is lost",
                          "8 routes from L1_1 port 3 to L2_0 port 2", "senders: H[2-3]",
                          "receivers: H[0-1,4-5]", "8 routes from L2_0 port 2 to L1_1 port 3",
                          "senders: H[0-1,4-5]", "receivers: H[2-3]",
                          "all servers with such a route: H[0-5]"));
  EXPECT_EQ(results[kBandwidth].summary,
            "at worst, L1_1 keeps 0% of its bandwidth (0 of 1 uplink)");
}

TEST(NamedLoss, OfHostsCablesNamesEachHost) {
  const Fabric fabric = Routed(Tree(2, 3, 1));
  const std::span<const PortId> hosts = fabric.topology.hosts();
  const std::vector<Result> results = JudgeLoss(fabric, {.cables = {hosts[2], hosts[4]}});
  EXPECT_THAT(Lines(results[kConnected]),
              ElementsAre("2 host ports would be cut off from the rest",
                          "H2 port 1 loses its cable", "servers: H2", "H4 port 1 loses its cable",
                          "servers: H4", "all servers that lose a port: H[2,4]"));
  EXPECT_THAT(
      Lines(results[kUpDown]),
      ElementsAre("18 of 30 pairs would lose their last up/down path",
                  "H2 port 1 would have no up/down path to 5 host ports, such as those on L1_1",
                  StartsWith("H4 port 1 would")));
}

TEST(NamedLoss, ThatHalvesATreeCutsOffTheLaterPod) {
  const Fabric fabric = Routed(AssignLids(Pgft({{1, 3, 2}, {1, 1, 1}})));
  const std::vector<Result> results = JudgeLoss(fabric, {.switches = {8}});
  EXPECT_EQ(results[kConnected].witnesses.at(0).text,
            "3 host ports on L1_3 and 2 other switches would be cut off");
  EXPECT_THAT(results[kConnected].witnesses[0].places, SizeIs(3));
  EXPECT_THAT(Lines(results[kInterrupted]),
              ElementsAre("the routes of 18 of 30 pairs cross what is lost",
                          "18 routes through L3_0", "senders: H[0-5]", "receivers: H[0-5]"));
  EXPECT_THAT(results[kBandwidth].summary, StartsWith("at worst, the pod of L1_0 keeps 0%"));
}

TEST(NamedLoss, HasARowForEachLeafAndPodThatLosesBandwidth) {
  const Fabric fabric{.topology = Pgft({{1, 2, 2}, {1, 3, 2}})};
  std::vector<std::string> rows;
  for (const Result result = JudgeLoss(fabric, {.switches = {4}})[kBandwidth];
       const auto& [label, values] : result.tables.at(0).rows) {
    rows.push_back(fmt::format("{}: {} {} {:.2f}", label, values[0], values[1], values[2]));
  }
  EXPECT_THAT(rows, testing::UnorderedElementsAre("L1_0: 3 1 0.67", "L1_1: 3 1 0.67",
                                                  "the pod of L1_0: 6 2 0.67"));
}

TEST(NamedLoss, WeighsAllLinksTheSameIfOneHasNoRate) {
  const auto summary = [](LinkRate last_rate) {
    const Topology tree = Tree(1, 2, 2);
    const Fabric fabric{.topology = tree.Edited([&](auto, std::span<Port> ports) {
      ports[tree.PortOf(0, 2)].rate.lanes = 1;
      Port& last = ports[tree.PortOf(1, 3)];
      last.rate = ports[last.peer].rate = last_rate;
    })};
    return JudgeLoss(fabric, {.cables = {tree.PortOf(0, 2)}})[kBandwidth].summary;
  };
  EXPECT_THAT(summary({4, Speed::kQdr}), HasSubstr("keeps 80%"));
  EXPECT_THAT(summary({}), HasSubstr("keeps 50%"));
}

TEST(NamedLoss, CountsTheHostsOfALostSwitchApart) {
  Wiring wiring;
  wiring.AddSwitch("leaf");
  for (const char* name : {"a", "b", "down", "Aggregation Node"})
    wiring.Connect(0, wiring.AddCa(name));
  const Topology topology =
      wiring.Build().Edited([](auto, std::span<Port> ports) { ports[3].state = PortState::kInit; });
  EXPECT_THAT(
      Lines(JudgeLoss({.topology = topology}, {.switches = {0}})[kConnected]),
      ElementsAre("no host would be cut off from the rest, besides the 2 ports on a lost switch",
                  "all servers that lose a port: a,b"));
}

TEST(NamedLoss, SumsUpTheRoutesAcrossAllLossesAfterThe63rd) {
  const Fabric fabric = Routed(Tree(40, 1, 1));
  const auto lines = [&](size_t cables) {
    const std::span<const PortId> lost = fabric.topology.hosts().first(cables);
    const Result result = JudgeLoss(fabric, {.cables = {lost.begin(), lost.end()}})[kInterrupted];
    EXPECT_THAT(result.witnesses, SizeIs(64));
    return Lines(result);
  };
  EXPECT_THAT(lines(32), testing::Not(Contains(HasSubstr("other losses"))));
  // The directions out of the last three hosts.
  EXPECT_THAT(lines(33), Contains("117 routes across the other losses"));
}

TEST(NamedLoss, InterruptsEveryRouteThatLoopsOverIt) {
  // The packets for H4 go round the first four switches.
  Wiring wiring;
  for (int n = 0; n < 5; ++n) wiring.AddSwitch("S" + std::to_string(n));
  for (int n = 0; n < 5; ++n) wiring.Connect(n, wiring.AddHost());
  for (int n = 0; n < 4; ++n) wiring.Connect(n, (n + 1) % 4);
  const Topology topology = AssignLids(wiring.Build());
  Fabric fabric{topology, UnicastTables(5, topology.top_lid())};
  for (NodeId at = 0; at < 4; ++at) fabric.unicast->Set(at, Lid{5}, at == 0 ? 2 : 3);
  EXPECT_THAT(Lines(JudgeLoss(fabric, {.cables = {topology.PortOf(0, 2)}})[kInterrupted]),
              ElementsAre(HasSubstr("4 of 20 pairs"), "4 routes from S0 port 2 to S1 port 2",
                          "senders: H[0-3]", "receivers: H4"));
}

TEST(NamedLoss, InterruptsARouteWithinALeafThatLeavesIt) {
  Fabric fabric = Routed(Tree(3, 1, 2));
  fabric.unicast->Set(0, Lid{1}, 4);
  fabric.unicast->Set(0, Lid{2}, 5);
  EXPECT_THAT(InterruptedOn(/*threads=*/1, fabric, {.switches = {1, 2}}),
              ElementsAre(HasSubstr("4 of 6 pairs"), "2 routes through L2_0", "senders: H[1-2]",
                          "receivers: H0", "2 routes through L2_1", "senders: H[0,2]",
                          "receivers: H1", EndsWith("H[0-2]")));
}

TEST(NamedLoss, SaysTheSameOnAnyNumberOfThreads) {
  const Fabric fabric = Routed(AssignLids(Pgft({{10, 30}, {1, 1}}), 5));
  const Loss loss{.cables = SwitchCables(fabric.topology)};
  EXPECT_EQ(InterruptedOn(1, fabric, loss), InterruptedOn(4, fabric, loss));
}

TEST(SingleLosses, NameThoseThatDoHarmWorstFirst) {
  const std::vector<Result> results = JudgeSingleLosses(Routed(Tree(2, 3, 1)));
  EXPECT_THAT(
      Lines(results[kConnected]),
      ElementsAre("4 of 7 single losses (4 switches, 3 cables) would cut hosts off from the rest",
                  "losing switch L2_0 cuts off 4 host ports", "servers: H[2-5]",
                  "losing cable L1_0 port 3 - L2_0 port 1 cuts off 2 host ports", "servers: H[0-1]",
                  HasSubstr("L1_1"), "servers: H[2-3]", HasSubstr("L1_2"), "servers: H[4-5]"));
  EXPECT_EQ(results[kConnected].witnesses[0].size, 4);
  EXPECT_EQ(results[kUpDown].witnesses.at(0).text,
            "losing switch L2_0 leaves 24 pairs without an up/down path");
  EXPECT_EQ(results[kInterrupted].summary,
            "the worst single loss interrupts the routes of 24 pairs");
  EXPECT_THAT(results[kConnected].tables.at(0).columns,
              ElementsAre("loss", "host ports cut off", "pairs without an up/down path",
                          "least share of bandwidth kept", "pairs interrupted"));
}

TEST(SingleLosses, OfASoundTreeNameTheFiveThatCostMost) {
  const std::vector<Result> results = JudgeSingleLosses(RoutedAdaptively(Tree(2, 3, 3)));
  EXPECT_THAT(Lines(results[kUpDown]), ElementsAre(StartsWith("none of 15 single losses")));
  EXPECT_THAT(results[kInterrupted].witnesses, SizeIs(5));
  EXPECT_EQ(results[kInterrupted].witnesses[0].text, "losing switch L2_0 may interrupt 24 pairs");
  EXPECT_EQ(results[kBandwidth].summary,
            "the worst single loss leaves a leaf or pod 66.6% of its bandwidth");
  EXPECT_EQ(results[kBandwidth].witnesses.at(0).text,
            "losing switch L2_0 means that L1_0 keeps 66.6% of its bandwidth (2 of 3 uplinks)");
  EXPECT_THAT(JudgeSingleLosses({.topology = Tree(1, 2, 1)})[kBandwidth].witnesses, SizeIs(3));
}

// A search for each loss would make the sweep quadratic.
TEST(SingleLosses, OfASoundTreeAreClearedWithoutASearch) {
  const Topology topology = Pgft({{1, 2, 2}, {1, 2, 2}});
  const SwitchGraph graph(topology);
  const Levels levels(graph);
  const UpDownReach reach(graph, levels);
  const Connectivity connectivity(graph);
  for (NodeId at = 0; at < topology.switch_count(); ++at) {
    EXPECT_FALSE(reach.MayNeedSwitch(at) || connectivity.IsCutSwitch(at)) << at;
  }
  for (const SwitchGraph::Link& link : graph.links()) {
    EXPECT_FALSE(reach.MayNeedCable(link.exit) || connectivity.IsCutCable(link.exit)) << link.exit;
  }
}

TEST(SingleLosses, WalkFromEachSwitchOnlyTheRoutesThatLoop) {
  Fabric fabric = RoutedAdaptively(Tree(2, 3, 2));
  EXPECT_EQ(CountCrossings(fabric).destinations_walked, 0);
  fabric.unicast->Set(0, Lid{1}, 3);
  EXPECT_EQ(CountCrossings(fabric).destinations_walked, 1);
}

TEST(Whatif, JudgesEachPlaneAndEachPartByItself) {
  const Fabric planes = Routed(Doubled(Tree(2, 3, 1)));
  const std::vector<Result> results = JudgeLoss(planes, {.switches = {3, 7}});
  EXPECT_EQ(results[kConnected].summary, "8 host ports would be cut off from the rest");
  EXPECT_EQ(results[kInterrupted].summary, "the routes of 48 of 60 pairs cross what is lost");
  EXPECT_EQ(JudgeSingleLosses(planes)[kInterrupted].witnesses.at(1).text,
            "losing switch L2_0' interrupts 24 pairs");
  const Topology tree = Tree(2, 3, 1);
  EXPECT_THAT(JudgeLoss({.topology = tree.Unplugged(SwitchCables(tree))}, {})[kConnected].summary,
              EndsWith("; the fabric is already in 3 parts, and each is judged by itself"));
}

TEST(Whatif, SaysWhatItKnowsOfTheRoutes) {
  Fabric fabric = Routed(Tree(2, 2, 2));
  const auto interrupted = [&] { return JudgeLoss(fabric, {.switches = {2}})[kInterrupted]; };
  EXPECT_THAT(interrupted().scope, ElementsAre("static forwarding tables only"));
  fabric.adaptive_routing = "AR_INFO";
  EXPECT_THAT(interrupted().reason, StartsWith("adaptive routing is on"));
  EXPECT_THAT(interrupted().scope, IsEmpty());
  fabric.modes.assign(4, {.private_tables = true});
  EXPECT_THAT(interrupted().reason, StartsWith("L1_0 forwards by private tables"));
  fabric = RoutedAdaptively(fabric.topology);
  EXPECT_EQ(interrupted().summary, "the routes of 8 of 12 pairs may cross what is lost");
  EXPECT_THAT(interrupted().scope, IsEmpty());
  fabric.groups[0].further_tables.resize(1);
  EXPECT_THAT(interrupted().scope, ElementsAre(HasSubstr("private tables")));
}

TEST(Wording, CountsPortsWithoutAServerNameAfterTheList) {
  Wiring wiring;
  wiring.AddSwitch("leaf");
  for (const char* name : {"n1 mlx5_0", "n1 mlx5_1", "localhost", ""}) {
    wiring.Connect(0, wiring.AddCa(name));
  }
  const Topology topology = wiring.Build();
  EXPECT_EQ(ServerList(topology, topology.hosts()),
            "n1 (and 2 ports with no server name, such as 0x0002c90000100005)");
  EXPECT_EQ(ServerList(topology, topology.hosts().last(1)),
            "(1 port with no server name, 0x0002c90000100007)");
}

TEST(Wording, RoundsAShareDown) {
  EXPECT_EQ(Percent(0.99999), "99.9%");
  EXPECT_EQ(Percent(1 - 0.9), "10%");
}

}  // namespace
}  // namespace ibverify
