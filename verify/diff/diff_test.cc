#include "verify/diff/diff.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/failures.h"
#include "src/fabric/generate/shapes.h"
#include "src/fabric/input_error.h"
#include "src/fabric/multicast/membership.h"
#include "src/fabric/multicast/multicast_tables.h"
#include "src/fabric/topology_builder.h"
#include "src/formats/health/health.h"
#include "verify/evidence/testing.h"
#include "verify/health/area.h"

namespace ibverify {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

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
    std::optional<Membership> membership;
    Health health;

    Evidence AsEvidence() const {
      Evidence evidence;
      evidence.fabric = fabric;
      evidence.Attach(tables);
      evidence.Attach(health);
      if (membership) evidence.Attach(*membership);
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
  std::vector<std::string> Texts(std::string_view id) const {
    std::vector<std::string> texts;
    for (const Witness& witness : Judge(id).witnesses) texts.push_back(witness.text);
    return texts;
  }
  std::vector<std::string> Changes() const {
    return DescribeChanges(before.AsEvidence(), after.AsEvidence());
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
  EXPECT_THAT(Changes(), ElementsAre("8 ports got another LID"));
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

TEST_F(TwoStates, GroupsAreComparedByTheirPortsNotTheirNumbers) {
  const auto give_group = [](State& state, GroupNum number, uint64_t ports) {
    state.fabric.groups.assign(4, {});
    state.fabric.groups[0].Define(number, {{ports}});
    state.fabric.groups[0].by_lid = {kNoGroup, kNoGroup, kNoGroup, number};
  };
  give_group(before, 1, 0b11000);
  EXPECT_EQ(Judge("route.deterministic").status, Status::kSkipped);
  give_group(after, 7, 0b11000);
  EXPECT_EQ(Violations("route.deterministic"), 0);
  give_group(after, 1, 0b01000);
  EXPECT_EQ(Violations("route.deterministic"), 1);
  EXPECT_THAT(Texts("route.deterministic").at(0), testing::HasSubstr("with group 3-4 and is"));
}

TEST_F(TwoStates, GroupsThatAreTurnedOffAreAsGoodAsNone) {
  for (State* state : {&before, &after}) state->fabric.groups.assign(4, {});
  after.fabric.groups[0].Define(1, {{0b11000}});
  after.fabric.groups[0].by_lid = {kNoGroup, 1};
  const auto changes_with = [&](ForwardingMode mode) {
    after.fabric.modes.assign(4, mode);
    return Violations("route.deterministic");
  };
  EXPECT_EQ(changes_with({.adaptive_sls = 0}), 0);
  EXPECT_EQ(changes_with({.adaptive_sls = 1}), 1);
  EXPECT_EQ(changes_with({}), 1);
  EXPECT_EQ(changes_with({.adaptive_sls = 0, .private_tables = true}), 1);
}

TEST_F(TwoStates, EachPrivateTableIsCompared) {
  for (State* state : {&before, &after}) {
    state->fabric.groups.assign(4, {});
    state->fabric.groups[0].Define(1, {{0b11000}});
  }
  after.fabric.groups[0].further_tables = {{{kNoRoute, 3, 4}, {kNoGroup, 1}}};
  EXPECT_EQ(Violations("route.deterministic"), 8);
  before.fabric.groups = after.fabric.groups;
  EXPECT_EQ(Violations("route.deterministic"), 0);
  after.fabric.groups[0].further_tables = {{{kNoRoute, 3}, {kNoGroup}}};
  EXPECT_THAT(Texts("route.deterministic"),
              ElementsAre(testing::ContainsRegex(
                  "2 changed routes; .* / port 3 with group 3-4 and is port . / port 3$")));
}

TEST_F(TwoStates, ASlowerLinkIsAChangeButNoExcuseForOtherRoutes) {
  after.fabric.topology = Tree().Edited([](auto, std::span<Port> ports) {
    ports[3].rate = ports[ports[3].peer].rate = {1, Speed::kSdr};
  });
  EXPECT_THAT(Texts("topology.unchanged"),
              ElementsAre(testing::HasSubstr("runs at 1xSDR, and ran")));
  after.fabric.unicast->Set(0, Lid{1}, 9);
  EXPECT_EQ(Violations("route.deterministic"), 1);
  EXPECT_THAT(Judge("topology.unchanged").witnesses.at(0).key, testing::HasSubstr("is slower"));
  std::swap(before, after);
  EXPECT_THAT(Judge("topology.unchanged").witnesses.at(0).key, testing::HasSubstr("is faster"));
}

TEST_F(TwoStates, OtherCablingSkipsDeterminism) {
  after.fabric = Routed(WithoutNodes(Tree(), std::vector<NodeId>{2}));
  EXPECT_EQ(Judge("route.deterministic").status, Status::kSkipped);
  EXPECT_EQ(Judge("topology.unchanged").status, Status::kWarn);
  EXPECT_EQ(Judge("topology.unchanged").violations, 2U);
  EXPECT_THAT(Changes(), IsEmpty());
}

TEST_F(TwoStates, OnOtherCablingOnlyTheChangedRoutesAreCounted) {
  const PortId uplink = Tree().PortOf(0, 3);
  after.fabric.topology = Tree().Unplugged({&uplink, 1});
  after.fabric.unicast->Set(0, Lid{1}, 9);
  after.fabric.path_sls->Add(Tree().hosts()[0], Lid{2}, 1U << 15);
  EXPECT_EQ(Judge("route.deterministic").reason,
            "the cabling differs; 1 of the 32 entries that both states have changed");
}

TEST_F(TwoStates, APortThatGainsOrLosesItsLidDidNotMove) {
  after.fabric.topology =
      Tree().Edited([](auto, std::span<Port> ports) { ports[Tree().hosts()[0]].lid = kNoLid; });
  EXPECT_THAT(Changes(), IsEmpty());
  std::swap(before, after);
  EXPECT_THAT(Changes(), IsEmpty());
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

TEST_F(TwoStates, ThatAreTheSameSaySo) {
  EXPECT_EQ(Judge("topology.unchanged").summary, "the same 8 cables");
  EXPECT_EQ(Judge("route.deterministic").summary, "the same 32 entries and the same path SLs");
  EXPECT_EQ(Judge("mft.complete-update").summary, "0 changed blocks, none left out");
  EXPECT_EQ(Judge("mft.minimal-update").summary, "0 MADs sent for 0 changed blocks");
  EXPECT_THAT(Changes(), IsEmpty());
}

TEST_F(TwoStates, ChangedRoutesAreNamedWithBothValues) {
  before.fabric.unicast->Set(0, Lid{4}, 3);
  after.fabric.unicast->Set(0, Lid{4}, kNoRoute);
  after.fabric.path_sls->Add(Tree().hosts()[0], Lid{2}, 1U << 15);
  EXPECT_THAT(
      Texts("route.deterministic"),
      ElementsAre("L1_0 has 1 changed route; that for H3 port 1 was port 3 and is missing",
                  "H0 port 1 has 1 changed path SL; that for H1 port 1 was SL 3 and is SL 3 "
                  "or SL 15"));
  EXPECT_THAT(Judge("route.deterministic").witnesses[0].trace,
              ElementsAre("--from", "0x0002c90000200000", "--to", "4"));
  EXPECT_EQ(Judge("route.deterministic").summary, "2 entries changed on the same cabling");
}

TEST_F(TwoStates, PathsToSwitchesAndToOneselfNeedNotBeListed) {
  const PortId host = Tree().hosts()[0];
  const auto listing_also = [&](Lid lid, SlMask then, SlMask now) {
    before.fabric.path_sls.emplace(Tree()).Add(host, lid, then);
    after.fabric.path_sls.emplace(Tree()).Add(host, lid, now);
    return Violations("route.deterministic");
  };
  for (const Lid lid : {Lid{1}, Tree().PortsOf(3)[0].lid}) {
    EXPECT_EQ(listing_also(lid, 1, 0), 0U);
    EXPECT_EQ(listing_also(lid, 0, 1), 0U);
    EXPECT_EQ(listing_also(lid, 2, 1), 1U);
  }
  EXPECT_EQ(listing_also(Lid{2}, 1, 0), 1U);
}

TEST_F(TwoStates, LidsThatALargerLmcAddsAreChangedEntries) {
  after.fabric = Routed(AssignLids(Pgft({{2, 2}, {1, 2}}), /*lmc=*/1));
  for (State* state : {&before, &after}) {
    state->fabric.path_sls.reset();
    for (NodeId at = 0; at < 4; ++at) state->fabric.unicast->Set(at, kNoLid, 1);
  }
  after.fabric.unicast->Set(0, after.fabric.topology.port(Tree().hosts()[0]).lid + 1, kNoRoute);
  EXPECT_EQ(Violations("route.deterministic"), 4 * 4 - 1U);
  std::swap(before, after);
  EXPECT_EQ(Violations("route.deterministic"), 4 * 4 - 1U);
}

TEST_F(TwoStates, WhatOneOfThemLacksIsNotCompared) {
  after.fabric.unicast.reset();
  EXPECT_EQ(Judge("route.deterministic").status, Status::kSkipped);
  Evidence bare;
  EXPECT_THROW(Diff(before.AsEvidence(), bare, {}), InputError);
  bare.fabric = after.fabric;
  EXPECT_THROW(Diff(before.AsEvidence(), bare, {&trace}), InputError);
  EXPECT_EQ(Diff(before.AsEvidence(), bare).back().status, Status::kSkipped);
  before.tables.Set(kFirstMlid, {0, 1});
  before.membership.emplace();
  EXPECT_THAT(DescribeChanges(before.AsEvidence(), bare), IsEmpty());
}

TEST_F(TwoStates, EachChangeOfACableIsNamedOnce) {
  const PortId uplink = Tree().PortOf(0, 3);
  const std::string cable = "the cable from L1_0 port 3 to L2_0 port 1 ";
  after.fabric.topology = Tree().Unplugged({&uplink, 1});
  EXPECT_THAT(Texts("topology.unchanged"), ElementsAre(cable + "is gone"));
  std::swap(before, after);
  EXPECT_THAT(Texts("topology.unchanged"), ElementsAre(cable + "is new"));
  before.fabric.topology =
      Tree().Edited([&](auto, std::span<Port> ports) { ports[uplink].state = PortState::kInit; });
  EXPECT_THAT(Texts("topology.unchanged"), ElementsAre(cable + "became Active"));
  std::swap(before, after);
  EXPECT_THAT(Texts("topology.unchanged"), ElementsAre(cable + "is no longer Active"));
}

TEST_F(TwoStates, AnAdapterMayBeKnownByItsPortGuidAlone) {
  after.fabric = Routed(Tree().Edited([](std::span<Node> nodes, auto) {
    for (Node& node : nodes.subspan(4)) node.guid = Guid{Raw(node.guid) + 1};
  }));
  EXPECT_EQ(Violations("topology.unchanged"), 0U);
  EXPECT_EQ(MetricOf(Judge("route.deterministic"), "entries"), 32);
}

TEST_F(TwoStates, GroupsMembersAndBlocksThatChangedAreCounted) {
  const auto group = [](uint64_t number, std::initializer_list<int> hosts) {
    Group made{.mgid = {0xFF12ULL << 48, number}};
    for (const int host : hosts) made.members.push_back({Tree().hosts()[host]});
    return made;
  };
  before.membership = {.groups = {group(1, {0, 1}), group(2, {0})}};
  after.membership = {.groups = {group(1, {1, 2}), group(3, {1}), group(4, {2})}};
  after.tables.Set(kFirstMlid, {0, 1});
  EXPECT_THAT(Changes(), ElementsAre("2 multicast groups appeared", "1 multicast group went",
                                     "3 members joined a group", "2 members left a group",
                                     "1 MFT block changed"));
  after.membership->members_known = false;
  EXPECT_THAT(Changes(), testing::SizeIs(3));
}

TEST_F(TwoStates, NeedlessAndMissingMadsAreNamedWithTheirBlocks) {
  after.tables.Set(Mlid{0xC020}, {0, 16});
  after.tables.Set(kFirstMlid, {1, 1});
  Sent(1, {0, 0}).count = 3;
  Sent(1, {2, 0});
  Sent(2, {0, 0});
  EXPECT_THAT(Texts("mft.complete-update"),
              ElementsAre("block 1 position 1 (0xC020-0xC03F, ports 16-31) of L1_0 changed, but "
                          "was never sent"));
  EXPECT_EQ(Judge("mft.complete-update").summary, "1 of 2 changed blocks not sent");
  EXPECT_THAT(Texts("mft.minimal-update"),
              ElementsAre(testing::StartsWith("L1_1 got 1 MAD for unchanged blocks and 2 repeats "
                                              "with no failure before, such as block 0 "),
                          testing::StartsWith("L2_0 got 1 MAD for unchanged blocks, such as")));
  EXPECT_EQ(Judge("mft.minimal-update").summary, "5 MADs sent for 2 changed blocks; 4 needless");
}

TEST_F(TwoStates, ASwitchThatLeftMayBeInTheTraceAndItsNeighboursGetEveryBlock) {
  after.fabric = Routed(WithoutNodes(Tree(), std::vector<NodeId>{2}));
  for (NodeId at = 0; at < 3; ++at) Sent(at, {0, 0});
  EXPECT_EQ(Violations("mft.minimal-update"), 0U);
}

TEST_F(TwoStates, ErrorCountersNeedAReadingInEach) {
  const auto reading = [](uint64_t errors) {
    return Health{.readings = {{{.ports = {{{.lid = Lid{1}, .number = 1}, {errors}}}}}}};
  };
  before.health = reading(1);
  EXPECT_EQ(Judge("port.errors").status, Status::kSkipped);
  after.health = reading(3);
  EXPECT_THAT(Texts("port.errors"),
              ElementsAre("H0 port 1 (cabled to L1_0 port 1): SymbolErrorCounter rose by 2"));
}

TEST_F(TwoStates, FindingsAreKeyedAndPlacedByGuidAndPort) {
  const Topology tree = Tree();
  const auto expect = [&](std::string_view id, size_t index, const std::string& key, PortId port) {
    const Witness witness = Judge(id).witnesses.at(index);
    EXPECT_EQ(witness.key, key);
    EXPECT_EQ(witness.places.at(0).node, tree.node(tree.port(port).node).guid) << key;
    EXPECT_EQ(witness.places.at(0).port, tree.port(port).number) << key;
  };
  const PortId leaf = tree.PortOf(1, 0), host = tree.hosts()[0], uplink = tree.PortOf(1, 4);
  after.fabric.unicast->Set(1, Lid{4}, 9);
  after.fabric.path_sls->Add(host, Lid{2}, 1U << 15);
  expect("route.deterministic", 0, tree.PortKey(leaf) + " route", leaf);
  expect("route.deterministic", 1, tree.PortKey(host) + " path SL", host);
  EXPECT_EQ(MetricOf(Judge("route.deterministic"), "changed"), 2);
  after.tables.Set(MlidAt(64), {1, 16});
  Sent(1, {0, 0});
  expect("mft.complete-update", 0, "0x0002c90000200001 2 1", leaf);
  expect("mft.minimal-update", 0, "0x0002c90000200001", leaf);
  after.fabric.topology = tree.Unplugged({&uplink, 1});
  expect("topology.unchanged", 0,
         tree.PortKey(uplink) + " " + tree.PortKey(tree.port(uplink).peer) + " is gone", uplink);
  EXPECT_EQ(Judge("topology.unchanged").summary, "1 cable changed");
}

TEST_F(TwoStates, EachLidOfAPortIsHeldAgainstTheOneAtTheSameOffset) {
  before.fabric = after.fabric = Routed(AssignLids(Pgft({{2, 2}, {1, 2}}), /*lmc=*/1));
  const Lid second = before.fabric.topology.port(Tree().hosts()[1]).lid + 1;
  for (State* state : {&before, &after}) state->fabric.unicast->Set(0, second, 7);
  EXPECT_EQ(Violations("route.deterministic"), 0);
  after.fabric.unicast->Set(0, second, 8);
  EXPECT_THAT(Texts("route.deterministic"),
              ElementsAre("L1_0 has 1 changed route; that for H1 port 1 was port 7 and is port 8"));
  EXPECT_EQ(Judge("route.deterministic").witnesses.at(0).trace.at(3), fmt::format("{}", second));
}

TEST_F(TwoStates, ARouteToALidThatIsGoneHasNoTrace) {
  after.fabric.topology =
      Tree().Edited([](auto, std::span<Port> ports) { ports[Tree().hosts()[0]].lid = kNoLid; });
  const Witness witness = Judge("route.deterministic").witnesses.at(0);
  EXPECT_THAT(witness.text, testing::EndsWith("and is missing"));
  EXPECT_THAT(witness.trace, IsEmpty());
}

TEST_F(TwoStates, AHostThatIsNewOrGoneIsLeftOutOfTheEntries) {
  after.fabric = Routed(WithoutNodes(Tree(), std::vector<NodeId>{4}));
  for (int way = 0; way < 2; ++way, std::swap(before, after)) {
    EXPECT_THAT(Judge("route.deterministic").reason, testing::HasSubstr("0 of the 28 entries"));
    EXPECT_THAT(Changes(), IsEmpty());
  }
}

TEST_F(TwoStates, SayWhetherGroupsAndPathSlsWereCompared) {
  for (State* state : {&before, &after}) state->fabric.path_sls.reset();
  EXPECT_EQ(Judge("route.deterministic").summary, "the same 32 entries");
  EXPECT_THAT(Judge("route.deterministic").scope, ElementsAre("static forwarding tables only"));
  for (State* state : {&before, &after}) state->fabric.groups.assign(4, {});
  EXPECT_EQ(Judge("route.deterministic").summary,
            "the same 32 entries, with the same adaptive groups");
  EXPECT_THAT(Judge("route.deterministic").scope, IsEmpty());
}

TEST_F(TwoStates, OnlyALinkThatWorksInBothHasItsRatesCompared) {
  const auto uplink_is = [](State& state, PortState port_state, uint8_t lanes) {
    state.fabric.topology = Tree().Edited([&](auto, std::span<Port> ports) {
      ports[3].state = port_state;
      ports[3].rate.lanes = ports[ports[3].peer].rate.lanes = lanes;
    });
  };
  uplink_is(before, PortState::kInit, 4);
  uplink_is(after, PortState::kInit, 1);
  EXPECT_THAT(Texts("topology.unchanged"), IsEmpty());
  uplink_is(after, PortState::kActive, 1);
  EXPECT_THAT(Texts("topology.unchanged"), ElementsAre(testing::EndsWith("became Active")));
}

TEST_F(TwoStates, TheLastMlidOfTheLastSwitchCountsToo) {
  after.tables.Set(Mlid{0xFFFE}, {3, 1});
  Sent(3, {511, 0}).last = MftBlock{};
  EXPECT_THAT(
      Texts("mft.complete-update"),
      ElementsAre(testing::EndsWith("of L2_1 changed, but was last sent with other masks")));
  EXPECT_EQ(Judge("mft.minimal-update").advice, "");
  Sent(3, {511, 0});
  const Result repeated = Judge("mft.minimal-update");
  EXPECT_THAT(repeated.witnesses.at(0).text, testing::StartsWith("L2_1 got 1 repeat with no"));
  EXPECT_THAT(repeated.advice, testing::HasSubstr("--reset"));
  EXPECT_EQ(MetricOf(repeated, "sent"), 2);
  EXPECT_EQ(MetricOf(repeated, "needed"), 1);
  EXPECT_EQ(MetricOf(Judge("mft.complete-update"), "needed"), 1);
}

TEST_F(TwoStates, ABlockIsNeededOnceHoweverManyOfItsBitsChanged) {
  for (const unsigned index : {0, 1}) {
    for (const NodeId at : {0, 1}) after.tables.Set(MlidAt(index), {at, 1});
  }
  EXPECT_THAT(Changes(), ElementsAre("2 MFT blocks changed"));
  reset = {Tree().node(0).guid};
  EXPECT_EQ(Violations("mft.complete-update"), 2);
}

TEST_F(TwoStates, TheBitsOfASwitchThatLeftNeedNoMad) {
  before.tables.Set(kFirstMlid, {2, 1});
  before.tables.Set(kFirstMlid, {3, 2});
  after.fabric = Routed(WithoutNodes(Tree(), std::vector<NodeId>{2}));
  after.tables.Set(kFirstMlid, {2, 2});  // The other spine, under its new number.
  EXPECT_EQ(Violations("mft.complete-update"), 0);
}

TEST_F(TwoStates, ATraceAsksForTheUpdatesAlone) {
  for (const Result& result : Diff(before.AsEvidence(), after.AsEvidence(), {&trace})) {
    EXPECT_EQ(result.asked_by == std::vector<std::string>{"--mads"}, result.id.starts_with("mft."));
  }
  for (const Result& result : Diff(before.AsEvidence(), after.AsEvidence())) {
    EXPECT_THAT(result.asked_by, IsEmpty());
    EXPECT_EQ(result.reason.ends_with("--mads TRACE"), result.id.starts_with("mft."));
  }
}

TEST_F(TwoStates, WhatEitherLacksIsNotComparedWhicheverItIs) {
  before.membership = {.groups = {{.members = {{Tree().hosts()[0]}}}}};
  before.tables.Set(kFirstMlid, {0, 1});
  before.fabric.groups.assign(4, {});
  before.health.readings.emplace_back();
  const Evidence whole = before.AsEvidence();
  Evidence bare;
  EXPECT_THAT([&] { Diff(bare, whole); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("BEFORE: no topology")));
  bare.fabric = after.fabric;
  bare.fabric->path_sls.reset();
  EXPECT_THAT(DescribeChanges(bare, whole), IsEmpty());
  EXPECT_THAT(Diff(bare, whole).at(1).reason, testing::HasSubstr("only one state has path SLs"));
  EXPECT_THAT(Diff(bare, whole).back().reason, testing::HasSubstr("counters in both states"));
  EXPECT_THAT(Judge("port.errors").reason, testing::HasSubstr("counters in both states"));
  bare.fabric->unicast.reset();
  EXPECT_THAT(Diff(bare, whole).at(1).reason, testing::HasSubstr("tables in both states"));
  after.membership = {.groups = {{}}, .members_known = false};
  std::swap(before, after);
  EXPECT_THAT(Changes(), ElementsAre("1 MFT block changed"));
}

TEST_F(TwoStates, AStaticPortIsComparedBesideGroupsAndAPrivateTableThatWent) {
  for (State* state : {&before, &after}) state->fabric.groups.assign(4, {});
  after.fabric.unicast->Set(1, Lid{1}, 9);
  EXPECT_EQ(Violations("route.deterministic"), 1);
  before.fabric.groups[0].further_tables.emplace_back();
  EXPECT_EQ(Violations("route.deterministic"), 1 + 8);
}

TEST_F(TwoStates, ALidPastTheEndOfATableHasNoRoute) {
  before.fabric.unicast.emplace(4, Lid{7});
  after.fabric.unicast.emplace(4, Lid{8}).Set(0, Lid{8}, 3);
  EXPECT_THAT(Texts("route.deterministic"),
              ElementsAre(testing::EndsWith("was missing and is port 3")));
}

TEST_F(TwoStates, ATopologyThatContradictsItselfIsRefused) {
  TopologyBuilder builder;
  for (const uint64_t host : {2, 3}) {
    builder.AddCable({.node = {Guid{1}, NodeType::kSwitch}, .number = 1},
                     {.node = {Guid{host}, NodeType::kCa}, .number = 1});
  }
  before.fabric = {.topology = builder.Build()};
  for (const std::string name : {"BEFORE", "AFTER"}) {
    EXPECT_THAT([&] { Changes(); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(name + ": its topology")));
    std::swap(before, after);
  }
}

}  // namespace
}  // namespace ibverify
