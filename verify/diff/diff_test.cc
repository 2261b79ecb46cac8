#include "verify/diff/diff.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/failures.h"
#include "src/fabric/generate/shapes.h"
#include "src/fabric/input_error.h"
#include "src/fabric/multicast/multicast_tables.h"

namespace ibverify {
namespace {

// Leaves 0 and 1 have two hosts each, and spines 2 and 3 on ports 3 and 4.
Topology Tree() { return AssignLids(Pgft({{2, 2}, {1, 2}})); }

// Entries and SLs that depend on the destination's GUID, whatever its LID.
Fabric Routed(const Topology& topology) {
  Fabric fabric{topology, UnicastTables(topology.switch_count(), topology.top_lid()),
                PathSls(topology)};
  for (Lid lid{1}; lid <= topology.top_lid(); lid = lid + 1) {
    if (topology.PortAt(lid) == kNone) continue;
    const uint64_t guid = Raw(topology.port(topology.PortAt(lid)).guid);
    for (NodeId at = 0; at < topology.switch_count(); ++at) fabric.unicast->Set(at, lid, guid % 5);
    for (const PortId host : topology.hosts()) fabric.path_sls->Add(host, lid, 1U << guid % 8);
  }
  return fabric;
}

class TwoStates : public testing::Test {
 protected:
  struct State {
    Fabric fabric = Routed(Tree());
    MulticastTables tables;

    Evidence AsEvidence() const {
      Evidence evidence;
      evidence.fabric = fabric;
      evidence.Attach(tables);
      return evidence;
    }
  };

  Result Judge(std::string_view id) const {
    const std::vector<Result> results =
        Diff(before.AsEvidence(), after.AsEvidence(), {&trace, reset});
    return *std::ranges::find(results, id, &Result::id);
  }
  uint64_t Violations(std::string_view id) const {
    const Result result = Judge(id);
    EXPECT_EQ(result.status, result.violations == 0 ? Status::kPass : Status::kFail);
    return result.violations;
  }
  MftTrace::Sends& Sent(NodeId at, BlockAddress address) {
    MftTrace::Sends& sends = trace.blocks[{Tree().node(at).guid, address}];
    ++sends.count;
    return sends;
  }

  State before;
  State after;
  MftTrace trace;
  std::vector<Guid> reset;
};

TEST_F(TwoStates, RoutesAreComparedByGuidNotByLid) {
  after.fabric = Routed(Tree().Edited([](auto, std::span<Port> ports) {
    for (Port& port : ports)
      port.lid = port.lid == kNoLid ? kNoLid : static_cast<Lid>(40 - Raw(port.lid));
  }));
  EXPECT_EQ(Violations("route.deterministic"), 0U);
  EXPECT_THAT(DescribeChanges(before.AsEvidence(), after.AsEvidence()),
              testing::ElementsAre("8 ports got another LID"));
}

TEST_F(TwoStates, EachChangedEntryAndPathSlCounts) {
  const Lid lid = Tree().port(Tree().hosts()[3]).lid;
  after.fabric.unicast->Set(0, lid, 9);
  after.fabric.unicast->Set(1, lid, kNoRoute);
  after.fabric.path_sls->Add(Tree().hosts()[0], lid, 1U << 9);
  EXPECT_EQ(Violations("route.deterministic"), 3U);
}

TEST_F(TwoStates, PathSlsOnOneSideAloneAreNoPass) {
  after.fabric.path_sls.reset();
  EXPECT_EQ(Judge("route.deterministic").status, Status::kSkipped);
}

TEST_F(TwoStates, OtherCablingSkipsDeterminism) {
  after.fabric = Routed(WithoutNodes(Tree(), std::vector<NodeId>{2}));
  EXPECT_EQ(Judge("route.deterministic").status, Status::kSkipped);
  EXPECT_EQ(Judge("topology.unchanged").status, Status::kWarn);
  EXPECT_EQ(Judge("topology.unchanged").violations, 2U);
}

TEST_F(TwoStates, EveryChangedBlockMustBeSent) {
  before.tables.Set(Mlid{0xC021}, {0, 1});
  after.tables.Set(kFirstMlid, {1, 17});
  EXPECT_EQ(Violations("mft.complete-update"), 2U);
  Sent(0, {1, 0});
  Sent(1, {0, 1}).last = MftBlock{4};
  EXPECT_EQ(Violations("mft.complete-update"), 1U);
  Sent(1, {0, 1}).last = MftBlock{2};
  EXPECT_EQ(Violations("mft.complete-update"), 0U);
}

TEST_F(TwoStates, OnlyARetryMayRepeatABlock) {
  after.tables.Set(kFirstMlid, {0, 1});
  Sent(0, {0, 0});
  EXPECT_EQ(Violations("mft.minimal-update"), 0U);
  Sent(0, {0, 0}).retries = 1;
  EXPECT_EQ(Violations("mft.minimal-update"), 0U);
  Sent(0, {0, 0});
  Sent(1, {0, 0});
  EXPECT_EQ(Violations("mft.minimal-update"), 2U);
}

TEST_F(TwoStates, NewAndRecabledSwitchesMayGetEveryBlock) {
  before.fabric = Routed(WithoutNodes(Tree(), std::vector<NodeId>{2}));
  for (NodeId at = 0; at < 4; ++at) Sent(at, {0, 0});
  EXPECT_EQ(Violations("mft.minimal-update"), 1U);  // Spine 3 is as it was.
}

TEST_F(TwoStates, AResetSwitchNeedsItsTableAgain) {
  before.tables.Set(kFirstMlid, {0, 1});
  after.tables = before.tables;
  reset = {Tree().node(0).guid};
  Sent(0, {1, 0});
  EXPECT_EQ(Violations("mft.complete-update"), 1U);
  EXPECT_EQ(Violations("mft.minimal-update"), 0U);
}

TEST_F(TwoStates, ATraceOfAnotherFabricIsRefused) {
  trace.blocks[{Guid{0x99}, {}}].count = 1;
  EXPECT_THROW(Judge("mft.minimal-update"), InputError);
}

}  // namespace
}  // namespace ibverify
