#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/shapes.h"
#include "src/fabric/input_error.h"
#include "src/multicast/channel_order.h"
#include "src/multicast/multicast_manager.h"
#include "src/multicast/spanning_trees.h"
#include "src/routing/router.h"

namespace ibverify {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Mgid Ordinary(uint64_t number) { return {0xFF12'401B'FFFF'0000, number}; }
Mgid Solicited(uint64_t number) { return {0xFF12'601B'FFFF'0000, 0x1'FF00'0000 + number}; }

// Two leaves of 253 hosts, whose port 254 leads to the one spine.
class Manager : public testing::Test {
 protected:
  PortId Host(size_t number) const { return tree.hosts()[number]; }
  JoinStatus Join(Mgid mgid, PortId port, JoinState state = kFullMember) {
    return manager.groups().Join({mgid, port, state});
  }
  std::vector<MftBit> Bits(Mlid mlid = kFirstMlid) {
    const MulticastTables tables = manager.distributor().Wanted();
    return {tables.Bits(mlid).begin(), tables.Bits(mlid).end()};
  }
  std::vector<NodeId> Drain() {
    std::vector<NodeId> targets;
    while (const auto request = manager.distributor().Next()) {
      targets.push_back(request->to);
      manager.distributor().OnResponse(request->to, request->mad);
    }
    return targets;
  }

  Topology tree = AssignLids(Pgft({{253, 2}, {1, 1}}));
  MulticastManager manager{
      tree, Route(tree).tables, {.distribution = {.switches_start_empty = true}}};
};

TEST_F(Manager, GivesALoneMemberNoTree) {
  Join(Ordinary(1), Host(0));
  EXPECT_THAT(Drain(), IsEmpty());
}

TEST_F(Manager, SendsNothingToASendOnlyMember) {
  Join(Ordinary(1), Host(0), kSendOnlyFullMember);
  Join(Ordinary(1), Host(253));
  EXPECT_THAT(Bits(), ElementsAre(MftBit{0, 254}, MftBit{1, 1}, MftBit{2, 2}));
}

TEST_F(Manager, ReachesASwitchByPortZero) {
  Join(Ordinary(1), Host(0));
  Join(Ordinary(1), tree.PortOf(2, 0));
  EXPECT_THAT(Bits(), ElementsAre(MftBit{0, 1}, MftBit{0, 254}, MftBit{2, 0}, MftBit{2, 1}));
}

TEST_F(Manager, KeepsABranchWhileAnySharingGroupNeedsIt) {
  Join(Solicited(1), Host(0));
  Join(Solicited(2), Host(1));
  Join(Solicited(3), Host(1));
  manager.groups().Leave(Solicited(2), Host(1));
  EXPECT_THAT(Bits(), ElementsAre(MftBit{0, 1}, MftBit{0, 2}));
}

TEST_F(Manager, UsesEveryMlidAndThenRefuses) {
  for (unsigned group = 1; group <= 16'383; ++group) Join(Ordinary(group), Host(0));
  Join(Ordinary(16'383), Host(252));
  EXPECT_THAT(Bits(Mlid{0xFFFE}), ElementsAre(MftBit{0, 1}, MftBit{0, 253}));
  const Membership before = manager.groups().membership();
  EXPECT_EQ(Join(Solicited(1), Host(0)), JoinStatus::kNoFreeMlid);
  EXPECT_EQ(manager.groups().membership(), before);
}

TEST_F(Manager, GoesRoundTheSwitches) {
  manager.distributor().Cover(Mlid{0xC020});
  manager.distributor().Reset(0);
  manager.distributor().Reset(2);
  const std::vector<NodeId> targets = Drain();
  ASSERT_EQ(targets.size(), 2 * 16 + 2U);
  EXPECT_THAT(std::span(targets).first(5), ElementsAre(0, 2, 0, 2, 0));
}

TEST_F(Manager, HoldsBackMadsForASwitchThatIsCutOff) {
  const Topology split = tree.Unplugged(std::vector{tree.PortOf(1, 254)});
  const UnicastTables routes = Route(tree).tables;
  manager.Recable(split, routes);
  Join(Ordinary(1), Host(253));
  Join(Ordinary(1), Host(254));
  EXPECT_THAT(Drain(), IsEmpty());
  manager.Recable(tree, routes);
  EXPECT_THAT(Drain(), testing::Contains(1).Times(16));
}

TEST_F(Manager, ResetsTheSwitchesOfALinkThatBecomesActive) {
  const UnicastTables routes = Route(tree).tables;
  const PortId uplink = tree.PortOf(1, 254);
  manager.distributor().Cover(kFirstMlid);
  manager.Recable(
      tree.Edited([&](auto, std::span<Port> ports) { ports[uplink].state = PortState::kInit; }),
      routes);
  EXPECT_THAT(Drain(), IsEmpty());
  manager.Recable(tree, routes);
  const std::vector<NodeId> targets = Drain();
  EXPECT_THAT(std::set(targets.begin(), targets.end()), ElementsAre(1, 2));
}

TEST_F(Manager, TakesEveryJoinStateOfFourBits) {
  EXPECT_EQ(Join(Ordinary(1), Host(0), 0xF), JoinStatus::kJoined);
  EXPECT_EQ(Join(Ordinary(1), Host(0), 0x10), JoinStatus::kInvalid);
  EXPECT_EQ(Join(Ordinary(1), Host(0), 0), JoinStatus::kInvalid);
  EXPECT_EQ(Join({0xFE80ULL << 48, 1}, Host(0)), JoinStatus::kInvalid);
}

TEST_F(Manager, IgnoresAResponseForABlockThatTheSwitchDoesNotHave) {
  manager.distributor().Cover(Mlid{0xC020});
  for (const BlockAddress address : {BlockAddress{0, 1}, BlockAddress{2, 0}}) {
    manager.distributor().OnResponse(2, EncodeMftSet({.address = address, .masks = {1}}, {}, 0));
  }
  EXPECT_THAT(Drain(), IsEmpty());
}

TEST(GroupRegistry, GivesEachGroupItsOwnMlidWithoutConsolidation) {
  GroupRegistry registry({.consolidate = false}, [](Mlid, const Member&, int) {});
  registry.Join({Solicited(1), 0});
  registry.Join({Solicited(2), 0});
  EXPECT_EQ(registry.MlidOf(Solicited(2)), Mlid{0xC001});
}

TEST(MftSmp, PutsBlockPositionAndMasksWhereTheSwitchLooks) {
  const Mad mad =
      EncodeMftSet({.address = {511, 15}, .masks = {0x8001}}, std::vector<PortNum>{1, 19}, 0);
  EXPECT_THAT(std::span(mad).first(8), ElementsAre(1, 0x81, 1, 2, 0, 0, 0, 2));
  EXPECT_THAT(std::span(mad).subspan(16, 8), ElementsAre(0, 0x1B, 0, 0, 0xF0, 0, 0x01, 0xFF));
  EXPECT_THAT(std::span(mad).subspan(64, 3), ElementsAre(0x80, 0x01, 0));
  EXPECT_THAT(std::span(mad).subspan(128, 4), ElementsAre(0, 1, 19, 0));
}

// One empty switch of 8 ports.
class Distributor : public testing::Test {
 protected:
  Distributor() { distributor.SetRoute(0, std::vector<PortNum>{1}); }
  void Want(bool set) { distributor.Set(kFirstMlid, {0, 1}, set); }
  MftDistributor::Request Send() { return distributor.Next().value(); }
  bool HasMore() { return distributor.Next().has_value(); }
  void Accept(const MftDistributor::Request& request) { distributor.OnResponse(0, request.mad); }
  void Refuse(MftDistributor::Request request) {
    request.mad[5] = 0x1C;  // The status.
    distributor.OnResponse(0, request.mad);
  }

  const SwitchLimits limits{.port_count = 8, .mlid_capacity = 40};
  MftDistributor distributor{{&limits, 1}, {.switches_start_empty = true}};
};

TEST_F(Distributor, IgnoresABitThatTheSwitchCannotHold) {
  distributor.Set(MlidAt(40), {0, 8}, true);
  distributor.Set(MlidAt(39), {0, 9}, true);
  EXPECT_FALSE(HasMore());
  distributor.Set(MlidAt(39), {0, 8}, true);
  EXPECT_TRUE(HasMore());
}

TEST_F(Distributor, ReachesASwitchUpTo63HopsAway) {
  Want(true);
  distributor.SetRoute(0, std::vector<PortNum>(64, 1));
  EXPECT_FALSE(HasMore());
  distributor.SetRoute(0, std::vector<PortNum>(63, 1));
  EXPECT_TRUE(HasMore());
}

TEST_F(Distributor, DoesNotTakeALateResponseForThatOfTheRetry) {
  Want(true);
  const auto late = Send();
  distributor.OnTimeout(late);
  const auto retry = Send();
  Want(false);
  Accept(late);
  EXPECT_FALSE(HasMore());
  Accept(retry);
  EXPECT_TRUE(HasMore());
}

TEST_F(Distributor, KnowsThatALateSetTookEffectThoughItsTwinIsRefused) {
  Want(true);
  const auto late = Send();
  distributor.OnTimeout(late);
  Want(false);
  Accept(Send());
  Want(true);
  const auto twin = Send();
  Accept(late);
  Want(false);
  Refuse(twin);
  EXPECT_TRUE(HasMore());
}

TEST_F(Distributor, TrustsATableAfterARefusalUnlessTheSwitchWasReset) {
  for (const bool reset : {false, true}) {
    Want(true);
    const auto request = Send();
    if (reset) distributor.Reset(0);
    Want(false);
    Refuse(request);
    EXPECT_EQ(HasMore(), reset);
  }
}

// One switch of 8 ports. Bytes 16 and 17 of a MAD name the attribute, and SwitchInfo is at 64.
class Top : public testing::Test {
 protected:
  Top() {
    distributor.SetRoute(0, std::vector<PortNum>{1});
    distributor.ManageTop(0);
  }
  static std::string Describe(const Mad& mad) {
    if (mad[17] == 0x1B) return "block";
    return mad[3] == 1 ? "get" : fmt::format("set {:02x}{:02x}", mad[82], mad[83]);
  }
  void Answer(Mad mad) {
    if (mad[17] == 0x12) {
      if (mad[3] == 2) std::copy_n(&mad[64], held.size(), held.begin());
      std::ranges::copy(held, &mad[64]);
    }
    distributor.OnResponse(0, mad);
  }
  std::vector<std::string> Drain() {
    std::vector<std::string> sent;
    while (const auto request = distributor.Next()) {
      sent.push_back(Describe(request->mad));
      Answer(request->mad);
    }
    return sent;
  }

  const SwitchLimits limits{.port_count = 8, .mlid_capacity = 40};
  MftDistributor distributor{{&limits, 1}, {}};
  SwitchInfoBytes held{};
};

TEST_F(Top, FollowsTheBlocksUpToTheCapacity) {
  EXPECT_THAT(Drain(), ElementsAre("get", "set bfff"));
  distributor.Cover(MlidAt(0));
  const auto block = distributor.Next();
  EXPECT_THAT(Drain(), IsEmpty());
  Answer(block.value().mad);
  EXPECT_THAT(Drain(), ElementsAre("get", "set c01f"));
  distributor.Cover(MlidAt(100));
  EXPECT_THAT(Drain(), ElementsAre("block", "get", "set c027"));
  distributor.Reset(0);
  EXPECT_THAT(Drain(), ElementsAre("block", "block", "get"));
}

TEST_F(Top, KeepsLinearFdbTopAndDoesNotClearPortStateChange) {
  held[7] = 99;
  held[11] = 0x9C;
  Drain();
  EXPECT_EQ(held[7], 99);
  EXPECT_EQ(held[11], 0x98);
}

TEST_F(Top, IsMendedAfterALateSetOvertakesANewerOne) {
  Answer(distributor.Next().value().mad);
  const MftDistributor::Request late = distributor.Next().value();
  distributor.OnTimeout(late);
  distributor.Cover(MlidAt(0));
  EXPECT_THAT(Drain(), ElementsAre("block", "get", "set c01f"));
  Answer(late.mad);
  EXPECT_THAT(Drain(), ElementsAre("get", "set c01f"));
}

TEST_F(Top, IsLeftAloneAfterALateResponseThatChangedNothing) {
  Answer(distributor.Next().value().mad);
  MftDistributor::Request late = distributor.Next().value();
  distributor.OnTimeout(late);
  const MftDistributor::Request get = distributor.Next().value();
  Answer(late.mad);
  EXPECT_THAT(Drain(), IsEmpty()) << "the Get is still in flight";
  Answer(get.mad);
  distributor.Cover(MlidAt(0));
  Drain();
  late.mad[5] = 0x1C;  // Refused.
  distributor.OnResponse(0, late.mad);
  EXPECT_THAT(Drain(), IsEmpty());
}

TEST_F(Top, IsNeverSetFromALateReading) {
  const MftDistributor::Request late = distributor.Next().value();
  distributor.OnTimeout(late);
  ASSERT_TRUE(distributor.Next().has_value());
  Answer(late.mad);
  EXPECT_THAT(Drain(), ElementsAre("get", "set bfff"));
}

TEST(ChannelOrder, RefusesTheTurnThatClosesARingAndUndoesItsBatch) {
  const Topology ring = Ring(3);
  std::vector<PortId> links;
  for (NodeId at = 0; at < 3; ++at) {
    for (PortId id = ring.PortOf(at, 0); ring.port(id).node == at; ++id) {
      if (ring.Neighbour(id) == (at + 1) % 3) links.push_back(id);
    }
  }
  const std::vector<Turn> turns{{links[1], links[2]}, {links[0], links[1]}, {links[2], links[0]}};
  ChannelOrder order(ring);
  EXPECT_FALSE(order.TryAdd(turns));
  EXPECT_TRUE(order.TryAdd(std::span(turns).last(2)));
  EXPECT_FALSE(order.TryAdd(std::span(turns).first(1)));
}

TEST(SpanningTrees, GrowFromASwitchWithHosts) {
  const Topology tree = AssignLids(Pgft({{1, 4}, {1, 2}}));
  const std::vector<SpanningTree> trees = PlanSpanningTrees(tree, Route(tree).tables);
  std::set<PortId> first_choices;
  for (const SpanningTree& each : trees) {
    EXPECT_THAT(each.roots, testing::Each(0));
    first_choices.insert(each.uplinks[1]);
  }
  EXPECT_THAT(first_choices, testing::SizeIs(2));
}

TEST(SpanningTrees, AreRefusedOnlyIfTheRoutesToHostsHaveACreditLoop) {
  // The last LID is a host's.
  const Topology ring = AssignLids(Ring(3)).Edited([](auto, std::span<Port> ports) {
    for (Port& port : ports) {
      if (port.lid != kNoLid) port.lid = static_cast<Lid>(7 - Raw(port.lid));
    }
  });
  const auto port_towards = [&](NodeId at, NodeId neighbour) {
    PortNum number = 1;
    while (ring.Neighbour(ring.PortOf(at, number)) != neighbour) ++number;
    return number;
  };
  const auto clockwise_to = [&](bool hosts) {
    UnicastTables tables(3, ring.top_lid());
    for (Lid lid{1}; lid <= ring.top_lid(); lid = lid + 1) {
      const NodeId owner = ring.port(ring.PortAt(lid)).node;
      if (ring.IsSwitch(owner) == hosts) continue;
      const NodeId home = hosts ? ring.Neighbour(ring.PortAt(lid)) : owner;
      for (NodeId at = 0; at < 3; ++at) {
        if (at != home) tables.Set(at, lid, port_towards(at, (at + 1) % 3));
      }
    }
    return tables;
  };
  EXPECT_THAT(PlanSpanningTrees(ring, clockwise_to(/*hosts=*/false)), testing::SizeIs(16));
  EXPECT_THROW(PlanSpanningTrees(ring, clockwise_to(/*hosts=*/true)), InputError);
}

}  // namespace
}  // namespace ibverify
