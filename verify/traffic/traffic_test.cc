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

namespace ibverify {
namespace {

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
  EXPECT_THAT(Shifts(fabric, std::span(slots).first(1)), testing::IsEmpty());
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
  EXPECT_EQ(Judge(rounds, 2).status, Status::kFail);
  EXPECT_EQ(Judge(rounds, 1).violations, 5);
}

}  // namespace
}  // namespace ibverify
