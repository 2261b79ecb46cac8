#include "verify/traffic/traffic.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/shapes.h"
#include "src/fabric/input_error.h"
#include "src/formats/health/routing_log.h"
#include "verify/cli/scratch.h"
#include "verify/evidence/testing.h"
#include "verify/traffic/congestion.h"
#include "verify/traffic/flow_file.h"

namespace ibverify {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

// Leaves of three hosts, whose port 4 leads to the one spine.
Fabric ThinTree(unsigned leaves) {
  Fabric fabric{.topology = AssignLids(Pgft({{3, leaves}, {1, 1}}))};
  const Topology& topology = fabric.topology;
  UnicastTables& tables = fabric.unicast.emplace(leaves + 1, topology.top_lid());
  for (unsigned n = 0; n < 3 * leaves; ++n) {
    const Lid lid = topology.port(topology.hosts()[n]).lid;
    for (NodeId leaf = 0; leaf < leaves; ++leaf)
      tables.Set(leaf, lid, leaf == n / 3 ? n % 3 + 1 : 4);
    tables.Set(leaves, lid, n / 3 + 1);
  }
  return fabric;
}

TEST(Bisections, LeaveOneOfAnOddNumberIdleAndIgnoreTheOrderOfSlots) {
  const Fabric fabric = ThinTree(3);
  std::vector<PortId> slots = Slots(fabric);
  const std::vector<Round> rounds = Bisections(fabric, slots, 20, 1);
  std::ranges::reverse(slots);
  slots.push_back(kNone);
  const std::vector<Round> again = Bisections(fabric, slots, 20, 1);
  for (size_t i = 0; i < 20; ++i) {
    EXPECT_EQ(rounds.at(i).flows, 8);
    EXPECT_EQ(rounds.at(i).bandwidth, again.at(i).bandwidth);
  }
}

TEST(Shifts, NeedTwoSlotsAndAreTheSameAcrossTasks) {
  const Fabric fabric = ThinTree(200);
  const std::vector<PortId> slots = Slots(fabric);
  EXPECT_THAT(Shifts(fabric, std::span(slots).first(1)), IsEmpty());
  EXPECT_THAT(Shifts(fabric, std::span(slots).first(2)), testing::SizeIs(1));
  const std::vector<Round> rounds = Shifts(fabric, slots);
  for (size_t shift = 1; shift < 600; ++shift) {
    EXPECT_EQ(rounds.at(shift - 1).congestion, std::min<size_t>({shift, 600 - shift, 3}));
    EXPECT_EQ(rounds.at(shift - 1).flows, 600);
  }
}

TEST(Flows, FromAHostWithoutALidAreLost) {
  Fabric fabric = ThinTree(2);
  const Flow flow{fabric.topology.hosts().front(), fabric.topology.hosts().back()};
  EXPECT_EQ(Simultaneous(fabric, {&flow, 1}).lost, 0);
  fabric.topology =
      fabric.topology.Edited([&](auto, std::span<Port> ports) { ports[flow.from].lid = kNoLid; });
  EXPECT_EQ(Simultaneous(fabric, {&flow, 1}).lost, 1);
}

TEST(Flows, RoundALoopOfAnyLengthAreLost) {
  for (const unsigned size : {3, 9, 40}) {
    Fabric ring{.topology = AssignLids(Ring(size))};
    const Topology& topology = ring.topology;
    UnicastTables& tables = ring.unicast.emplace(size, topology.top_lid());
    const Flow flow{topology.hosts().front(), topology.hosts().back()};
    const Lid lid = topology.port(flow.to).lid;
    for (PortId id = 0; id < topology.switch_port_count(); ++id) {
      const Port& port = topology.port(id);
      if (topology.Neighbour(id) == (port.node + 1) % size) tables.Set(port.node, lid, port.number);
    }
    EXPECT_EQ(Simultaneous(ring, {&flow, 1}).lost, 1);
    tables.Set(size - 1, lid, 1);
    EXPECT_EQ(Simultaneous(ring, {&flow, 1}).lost, 0);
  }
}

TEST(Flows, WeighMoreOnASlowerLink) {
  Fabric fabric = ThinTree(2);
  const PortId uplink = fabric.topology.PortOf(0, 4);
  fabric.topology = fabric.topology.Edited([&](auto, std::span<Port> ports) {
    ports[uplink].rate.lanes = ports[ports[uplink].peer].rate.lanes = 1;
  });
  const Flow flow{fabric.topology.hosts().front(), fabric.topology.hosts().back()};
  const Round round = Simultaneous(fabric, {&flow, 1});
  EXPECT_EQ(round.congestion, 4);
  EXPECT_EQ(round.link, uplink);
  EXPECT_EQ(round.bandwidth, 0.25);
}

TEST(Flows, RunAmongTheServersOfAJob) {
  Evidence evidence;
  Fabric& fabric = evidence.fabric.emplace(ThinTree(3));
  // Each leaf has one adapter of each of three servers.
  fabric.topology = fabric.topology.Edited([](std::span<Node> nodes, auto) {
    for (int n = 0; n < 9; ++n)
      nodes[4 + n].description = fmt::format("dgx0{} mlx5_{}", n % 3, n / 3);
  });
  using enum TrafficOptions::Pattern;
  const TrafficReport job = CheckTraffic(evidence, {.pattern = kAllToAll, .hosts = {"DGX[00,02]"}});
  EXPECT_EQ(MetricOf(job.result, "flows"), 6 * 5);
  EXPECT_EQ(MetricOf(job.result, "worst"), 2 * 4);
  const std::string file = ScratchFile("flows", "dgx[00,01], dgx02\n");
  const TrafficReport listed = CheckTraffic(evidence, {.pattern = kFlowFile, .flow_file = file});
  EXPECT_EQ(MetricOf(listed.result, "flows"), 6 * 3);
  EXPECT_THROW(CheckTraffic(evidence, {.hosts = {"dgx[00-03]"}}), InputError);
}

TEST(Shifts, RefuseACaOrderThatIsStale) {
  Evidence evidence;
  Fabric& fabric = evidence.fabric.emplace(ThinTree(2));
  fabric.ca_order = {fabric.topology.hosts().front(), fabric.topology.hosts().back()};
  const auto flows_after = [&](const char* engine) {
    evidence.Attach(std::vector<RoutingLog>{{.file = "opensm.log", .engine = engine}});
    return MetricOf(CheckTraffic(evidence, {}).result, "flows");
  };
  EXPECT_EQ(flows_after("ftree"), 2);
  EXPECT_THROW(flows_after("minhop"), InputError);
  const TrafficOptions all_to_all{.pattern = TrafficOptions::Pattern::kAllToAll};
  EXPECT_EQ(MetricOf(CheckTraffic(evidence, all_to_all).result, "flows"), 6 * 5);
  fabric.ca_order.clear();
  EXPECT_EQ(flows_after("ftree"), 6 * 5);
  evidence.sources = {{.path = "order", .format = "CA order", .note = "a stale CA order"}};
  EXPECT_THROW(flows_after("ftree"), InputError);
}

class Report : public testing::Test {
 protected:
  using enum TrafficOptions::Pattern;

  TrafficReport Of(const TrafficOptions& options) const { return CheckTraffic(evidence, options); }
  PortId Host(size_t index) const { return fabric.topology.hosts()[index]; }
  void SetHostLanes(const std::vector<uint8_t>& lanes) {
    fabric.topology = fabric.topology.Edited([&](auto, std::span<Port> ports) {
      for (size_t i = 0; i < lanes.size(); ++i) {
        ports[Host(i)].rate.lanes = ports[ports[Host(i)].peer].rate.lanes = lanes[i];
      }
    });
  }
  // As the numbers of the hosts: 14 is a flow from H1 to H4.
  std::vector<int> FlowsIn(std::string_view text) const {
    const std::span<const PortId> hosts = fabric.topology.hosts();
    const auto number = [&](PortId host) { return std::ranges::find(hosts, host) - hosts.begin(); };
    std::vector<int> flows;
    for (const Flow& flow : ReadFlowFile(ScratchFile("flows", text), fabric.topology)) {
      flows.push_back(10 * number(flow.from) + number(flow.to));
    }
    return flows;
  }

  Evidence evidence;
  Fabric& fabric = evidence.fabric.emplace(ThinTree(2));
};

TEST_F(Report, SaysWhichHostsTakePart) {
  EXPECT_THAT(Of({}).notes, ElementsAre("6 hosts in GUID order"));
  fabric.ca_order = Slots(fabric);
  EXPECT_THAT(Of({}).notes, ElementsAre("6 hosts in the CA order given"));
  fabric.ca_order[2] = kNone;
  EXPECT_EQ(Slots(fabric), fabric.ca_order);
  EXPECT_THAT(Of({}).notes,
              ElementsAre("5 hosts in the CA order given, with 1 idle slot; it leaves out 1 host"));
  EXPECT_THAT(Of({.hosts = {"H4", "H0", "H4"}}).notes,
              ElementsAre("2 host ports in the order given"));
  EXPECT_THAT([&] { Of({.pattern = kFlowFile, .hosts = {"H0"}}); },
              ThrowsMessage<InputError>(HasSubstr("names its own hosts")));
}

TEST_F(Report, UsesACaOrderThatTheUserNamedOrThatNoLogContradicts) {
  fabric.ca_order = {Host(0), Host(5)};
  const auto flows_after = [&](const char* engine) {
    evidence.Attach(std::vector<RoutingLog>{{.file = "opensm.log", .engine = engine}});
    return MetricOf(Of({.pattern = kAllToAll}).result, "flows");
  };
  EXPECT_EQ(flows_after(""), 2);
  EXPECT_EQ(flows_after("file"), 2);
  EXPECT_EQ(flows_after("updn"), 6 * 5);
  EXPECT_THAT(Of({.pattern = kAllToAll}).notes,
              ElementsAre(HasSubstr("opensm.log shows that updn routed"), "6 hosts in GUID order"));
  evidence.sources = {{.path = "order", .format = "CA order", .used = true, .named = true}};
  EXPECT_EQ(flows_after("updn"), 2);
  fabric.ca_order.clear();
  EXPECT_THAT(Of({}).notes, ElementsAre("6 hosts in GUID order"));
}

TEST_F(Report, HasTheRoundsOfThePatternAskedFor) {
  EXPECT_THAT(Of({}).result.summary, HasSubstr("over 5 shifts"));
  EXPECT_THAT(Of({.pattern = kBisection, .rounds = 7}).result.summary,
              HasSubstr("over 7 bisections"));
  // Of the 15 pairings of two leaves' hosts, 6 have three pairs cross the spine, and 9 have one.
  const Result many = Of({.pattern = kBisection, .rounds = 2000}).result;
  EXPECT_NEAR(MetricOf(many, "mean"), (6 * 3 + 9 * 1) / 15.0, 0.1);
  EXPECT_NE(MetricOf(Of({.pattern = kBisection, .rounds = 2000, .seed = 2}).result, "mean"),
            MetricOf(many, "mean"));
  EXPECT_THAT(many.asked_by, IsEmpty());
  EXPECT_THAT(Of({.max_congestion = 3}).result.asked_by, ElementsAre("--max-congestion"));
}

TEST_F(Report, SaysHowAdaptiveRoutingWasFollowed) {
  EXPECT_THAT(Of({}).result.scope, ElementsAre("static forwarding tables only"));
  fabric.adaptive_routing = "AR_INFO";
  EXPECT_THAT(Of({}).notes.back(), HasSubstr("add ibdiagnet2.far"));
  fabric.groups.resize(3);
  EXPECT_THAT(Of({}).notes.back(), HasSubstr("divides a flow evenly"));
  EXPECT_THAT(Of({}).result.scope, IsEmpty());
}

TEST_F(Report, IsRefusedWhereSwitchesForwardByPrivateTables) {
  fabric.modes.resize(3);
  fabric.modes[1].private_tables = true;
  EXPECT_THAT([&] { Of({}); }, ThrowsMessage<InputError>(HasSubstr("private tables")));
  fabric.modes.clear();
  fabric.groups.resize(3);
  fabric.groups[1].further_tables.emplace_back();
  EXPECT_THAT([&] { Of({}); }, ThrowsMessage<InputError>(HasSubstr("private tables")));
}

TEST_F(Report, CountsFlowsAtTheKnownRateThatMostHostsHave) {
  const auto worst_with = [&](const std::vector<uint8_t>& lanes) {
    SetHostLanes(lanes);
    return MetricOf(Of({.pattern = kAllToAll}).result, "worst");
  };
  EXPECT_EQ(worst_with({1, 1, 1, 1, 4, 4}), 9.0 / 4);
  EXPECT_THAT(Of({}).notes.back(), HasSubstr("links differ in rate"));
  EXPECT_EQ(worst_with({1, 1, 1, 8, 8, 8}), 9 * 2);
  EXPECT_EQ(worst_with({0, 0, 0, 0, 0, 8}), 9 * 2);
  EXPECT_EQ(worst_with({0, 0, 0, 0, 0, 0}), 9);
  EXPECT_EQ(worst_with({4, 4, 4, 4, 4, 1}), 9);
  EXPECT_THAT(Of({}).notes, ElementsAre("6 hosts in GUID order"));
}

TEST_F(Report, CountsALinkOfUnknownRateAsAHosts) {
  fabric.topology = fabric.topology.Edited([&](auto, std::span<Port> ports) {
    Port& uplink = ports[fabric.topology.PortOf(0, 4)];
    uplink.rate = ports[uplink.peer].rate = {};
  });
  EXPECT_EQ(MetricOf(Of({.pattern = kAllToAll}).result, "worst"), 9);
  EXPECT_THAT(Of({}).notes, ElementsAre("6 hosts in GUID order"));
}

using FlowFile = Report;

TEST_F(FlowFile, TakesEverySeparatorAndComment) {
  for (const char* line :
       {"H1 H4", "H1,H4", "H1 , H4", "H1->H4", "H1 port 1 -> H4 port 1", "H1 port 1, H4 port 1",
        R"("H1 port 1" "H4 port 1")", R"("H1", H4)", R"("H1", "H4")", R"("H1" -> H4 port 1)",
        R"(H1 "H4")", "H1 H4 # H2 H5", "#H2 H5\nH1 H4"}) {
    EXPECT_THAT(FlowsIn(line), ElementsAre(14)) << line;
  }
  EXPECT_THAT(FlowsIn("H[1,2],H[2,5]\nH1 H5"), ElementsAre(12, 15, 25, 15));
  EXPECT_THAT(FlowsIn("H[1,2] H[3,4]"), ElementsAre(13, 14, 23, 24));
}

TEST_F(FlowFile, KeepsAHashThatIsPartOfAName) {
  fabric.topology = fabric.topology.Edited([](std::span<Node> nodes, auto) {
    nodes[3 + 1].description = "rack #1";
    nodes[3 + 4].description = "gpu#4";
  });
  EXPECT_THAT(FlowsIn(R"("rack #1" gpu#4 # a remark)"), ElementsAre(14));
}

TEST_F(FlowFile, RefusesALineWithoutExactlyTwoNames) {
  for (const std::string line :
       {"H1", "H1 H2 H3", "H1,", ", H1", "-> H1", "H1 ->", R"("H1")", R"(H1 "H2" H3)"}) {
    EXPECT_THAT([&] { FlowsIn("H0 H1\n" + line); },
                ThrowsMessage<InputError>(HasSubstr(":2: expected a source and a destination")))
        << line;
  }
  EXPECT_THAT([&] { FlowsIn("H1 H1"); }, ThrowsMessage<InputError>(HasSubstr("no flow between")));
  EXPECT_THAT([&] { FlowsIn("H1 L1_0"); }, ThrowsMessage<InputError>(HasSubstr("is a switch")));
}

TEST_F(FlowFile, IsRefusedPastFiftyMillionFlows) {
  fabric.topology = AssignLids(Pgft({{72, 100}, {1, 1}}));
  EXPECT_THAT([&] { FlowsIn("H0 H1\nH[0-6999] H[0-7199]"); },
              ThrowsMessage<InputError>(HasSubstr(":2: over 50000000 flows")));
}

class Congestion : public testing::Test {
 protected:
  Result Judge(std::vector<Round> rounds, std::optional<double> limit = {},
               std::string name = "shift") const {
    return JudgeCongestion(topology, {std::move(name), std::move(rounds)}, limit);
  }

  const Topology topology = ThinTree(2).topology;
  const PortId uplink = topology.PortOf(1, 4);
};

TEST_F(Congestion, FailsOnlyOverTheLimit) {
  const std::vector<Round> rounds{{1, uplink, 6}, {3, uplink, 6}, {2, uplink, 6}};
  const Result within = Judge(rounds, 3);
  EXPECT_EQ(within.status, Status::kPass);
  EXPECT_EQ(within.summary,
            "worst 3, at L1_1 port 4 towards L2_0 in shift 2; mean 2.00 over 3 shifts");
  EXPECT_EQ(MetricOf(within, "flows"), 18);
  EXPECT_THAT(within.tables.at(0).rows, testing::SizeIs(3));
  const Result over = Judge(rounds, 1);
  EXPECT_EQ(over.violations, 2);
  EXPECT_EQ(over.witnesses.at(0).text,
            "3 flows share L1_1 port 4 towards L2_0 in shift 2, over the limit of 1");
}

TEST_F(Congestion, NamesEachLinkOverTheLimitAtItsWorst) {
  const PortId other = topology.PortOf(0, 4);
  const Result result = Judge({{1.51, uplink, 6}, {2.25, uplink, 6}, {1200, other, 6}}, 1.5);
  ASSERT_EQ(result.witnesses.size(), 2);
  const Witness& witness = *std::ranges::find(result.witnesses, 2, &Witness::violations);
  EXPECT_EQ(witness.text,
            "2.25 flows share L1_1 port 4 towards L2_0 in shift 2, over the limit of 1.5");
  EXPECT_EQ(witness.key, "congested " + topology.PortKey(uplink));
  EXPECT_EQ(witness.size, 3);
  EXPECT_EQ(witness.places.at(0).node, topology.node(1).guid);
  EXPECT_EQ(witness.places.at(0).port, 4);
  EXPECT_THAT(result.summary, HasSubstr("worst 1,200, at L1_0 port 4"));
  std::vector<std::string> bins;
  for (const auto& [bin, counts] : result.tables.at(0).rows) bins.push_back(bin);
  EXPECT_THAT(bins, ElementsAre("1.6", "2.3", "1200"));
}

TEST_F(Congestion, AddsUpItsRounds) {
  const Result result = Judge({{1, uplink, 6, 1, 4}, {2, uplink, 4, 0, 2}, {2, uplink, 6, 2, 2}});
  EXPECT_EQ(MetricOf(result, "mean"), 5.0 / 3);
  EXPECT_EQ(MetricOf(result, "lost"), 3);
  EXPECT_EQ(MetricOf(result, "bandwidth"), 0.5);
  EXPECT_THAT(result.witnesses.at(0).text, HasSubstr("3 of 16 flows never arrive"));
  const auto& [bin, counts] = result.tables.at(0).rows.at(1);
  EXPECT_THAT(counts, ElementsAre(2));
  EXPECT_THAT(Judge({{1, uplink, 6}}).witnesses, IsEmpty());
}

TEST_F(Congestion, OfOneRoundHasNoMean) {
  EXPECT_EQ(Judge({{2, uplink, 4, 0, 3}}, {}, "").summary,
            "worst 2, at L1_1 port 4 towards L2_0; a flow gets 75.0% of a link");
  EXPECT_EQ(Judge({{.flows = 1}}, {}, "").summary, "no flow crosses a link between switches");
}

TEST_F(Congestion, IsNoPassWhereFlowsAreLost) {
  EXPECT_EQ(Judge({{}}).reason, "the pattern has no flow between two hosts");
  EXPECT_EQ(Judge({{.flows = 2, .lost = 2}}).status, Status::kSkipped);
  const std::vector<Round> rounds{{2, uplink, 6, 1}, {2, uplink, 6, 2}};
  EXPECT_EQ(Judge(rounds).status, Status::kWarn);
  EXPECT_EQ(Judge(rounds).violations, 3);
  EXPECT_EQ(Judge(rounds).witnesses.at(0).key, "lost flows");
  EXPECT_THAT(Judge(rounds).advice, HasSubstr("ibverify check"));
  EXPECT_EQ(Judge(rounds, 2).status, Status::kFail);
  EXPECT_EQ(Judge(rounds, 1).violations, 5);
}

}  // namespace
}  // namespace ibverify
