#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/shapes.h"
#include "src/fabric/input_error.h"
#include "src/multicast/multicast_manager.h"
#include "src/multicast/replay/group_replay.h"
#include "src/routing/router.h"

namespace ibverify {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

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

TEST_F(Manager, SharesNoMlidWithAGroupThatOnlyLooksSolicited) {
  Join(Solicited(1), Host(0));
  const Mgid other{Solicited(2).high | 1, Solicited(2).low};
  EXPECT_FALSE(manager.groups().Leave(other, Host(0)));
  Join(other, Host(0));
  EXPECT_EQ(manager.groups().MlidOf(other), Mlid{0xC001});
}

TEST_F(Manager, GivesAMemberNoBitWhileItIsUnplugged) {
  for (const size_t host : {0, 1, 2}) Join(Ordinary(1), Host(host));
  manager.Recable(tree.Unplugged(std::vector{tree.PortOf(0, 2)}), Route(tree).tables);
  EXPECT_THAT(Bits(), ElementsAre(MftBit{0, 1}, MftBit{0, 3}));
}

TEST(GroupReplay, SendsWhatChangedAndRefusesWhatTheSaWould) {
  const Topology tree = AssignLids(Pgft({{2, 2}, {1, 1}}));
  GroupReplay replay(tree, Route(tree).tables);
  const Mgid mgid{0xFF12'401B'8001'0000, 1};
  EXPECT_THROW(replay.Join({mgid, tree.hosts()[0], kNonMember}), InputError);
  EXPECT_THROW(replay.Leave(mgid, tree.hosts()[0]), InputError);
  for (const size_t host : {0, 1, 2}) {
    replay.Join({mgid, tree.hosts()[host]});
    replay.Send();
  }
  replay.Leave(mgid, tree.hosts()[2]);
  replay.Send();
  EXPECT_THAT(replay.updates(), ElementsAre(SizeIs(1), SizeIs(3), SizeIs(3)));
  const MulticastTables tables = replay.SwitchTables();
  EXPECT_THAT(tables.Bits(kFirstMlid), ElementsAre(MftBit{0, 1}, MftBit{0, 2}));
  EXPECT_EQ(replay.membership().groups.at(0).pkey, 0x8001);
  EXPECT_EQ(replay.joins(), 3);
  EXPECT_EQ(replay.leaves(), 1);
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

TEST_F(Distributor, StillDoubtsAResetSwitchAfterALateResponseThatFits) {
  Want(true);
  const auto late = Send();
  distributor.OnTimeout(late);
  Accept(Send());
  Accept(late);
  EXPECT_FALSE(HasMore());
  distributor.Reset(0);
  Accept(late);
  EXPECT_TRUE(HasMore());
}

TEST_F(Distributor, TakesNoNoticeOfALateRefusalOrOfASecondTimeout) {
  Want(true);
  const auto late = Send();
  distributor.OnTimeout(late);
  Want(false);
  Accept(Send());
  Refuse(late);
  distributor.OnTimeout(late);
  EXPECT_FALSE(HasMore());
}

TEST_F(Distributor, SendsABlockOnceAsItIsWhenItsTurnComes) {
  Want(true);
  Want(false);
  EXPECT_FALSE(HasMore());
  Want(true);
  distributor.Set(MlidAt(31), {0, 8}, true);
  const MftSmp smp = DecodeMftSmp(Send().mad);
  EXPECT_EQ(smp.masks.front(), 1U << 1);
  EXPECT_EQ(smp.masks.back(), 1U << 8);
  EXPECT_FALSE(HasMore());
}

TEST_F(Distributor, TrustsNoBlockOfAResetSwitchEvenIfItIsCoveredLater) {
  distributor.Reset(0);
  distributor.Cover(kFirstMlid);
  EXPECT_TRUE(HasMore());
}

TEST_F(Distributor, SendsAgainOnlyIfALateSetDiffersFromTheOneInFlight) {
  for (const bool same : {true, false}) {
    Want(true);
    const auto late = Send();
    distributor.OnTimeout(late);
    Want(same);
    const auto retry = Send();
    Accept(late);
    Accept(retry);
    const auto again = distributor.Next();
    EXPECT_EQ(again.has_value(), !same);
    Want(false);
    if (same) Accept(Send());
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

TEST_F(Top, IsReadAgainIfABlockGoesOutBeforeItsSet) {
  Answer(distributor.Next().value().mad);
  distributor.Cover(MlidAt(0));
  EXPECT_THAT(Drain(), ElementsAre("block", "get", "set c01f"));
}

TEST_F(Top, IsNotSetFromARefusedReading) {
  Mad refused = distributor.Next().value().mad;
  refused[5] = 0x1C;
  distributor.OnResponse(0, refused);
  EXPECT_THAT(Drain(), ElementsAre("get", "set bfff"));
}

TEST_F(Top, WaitsForARouteAndIgnoresTheTimeoutOfWhatWasAnswered) {
  distributor.SetRoute(0, std::nullopt);
  EXPECT_THAT(Drain(), IsEmpty());
  distributor.SetRoute(0, std::vector<PortNum>{1});
  const MftDistributor::Request get = distributor.Next().value();
  Answer(get.mad);
  distributor.OnTimeout(get);
  EXPECT_THAT(Drain(), ElementsAre("set bfff"));
}

TEST_F(Top, FollowsABlockThatTimedOutOnceItsRetryIsAnswered) {
  distributor.Cover(MlidAt(0));
  const MftDistributor::Request lost = distributor.Next().value();
  distributor.OnTimeout(lost);
  Answer(lost.mad);
  EXPECT_THAT(Drain(), ElementsAre("block", "get", "set c01f"));
}

TEST(DirectedRoutes, StartAtTheSmAndCarryTheMKey) {
  const Topology tree = AssignLids(Pgft({{2, 2}, {1, 1}}));
  const auto routes_from = [&](PortId sm) {
    MulticastManager manager(tree, Route(tree).tables, {.sm = sm, .distribution = {.m_key = 0xAB}});
    manager.distributor().Cover(kFirstMlid);
    std::vector<std::vector<PortNum>> routes(3, {kNoRoute});
    while (const auto request = manager.distributor().Next()) {
      EXPECT_EQ(request->mad[31], 0xAB);
      routes.at(request->to).assign(&request->mad[129], &request->mad[129 + request->mad[7]]);
    }
    return routes;
  };
  using Routes = std::vector<std::vector<PortNum>>;
  EXPECT_EQ(routes_from(kNone), (Routes{{1}, {1, 3, 2}, {1, 3}}));
  EXPECT_EQ(routes_from(tree.hosts()[3]), (Routes{{1, 3, 1}, {1}, {1, 3}}));
  EXPECT_EQ(routes_from(tree.PortOf(2, 0)), (Routes{{1}, {2}, {}}));
}

TEST_F(Top, IsDueAgainOnAResetOrALargerTableThoughNoBlockIs) {
  Drain();
  distributor.Reset(0);
  EXPECT_THAT(Drain(), ElementsAre("get"));
  MftDistributor empty{{&limits, 1}, {.switches_start_empty = true}};
  empty.SetRoute(0, std::vector<PortNum>{1});
  empty.ManageTop(0);
  std::swap(distributor, empty);
  Drain();
  distributor.Cover(MlidAt(0));
  EXPECT_THAT(Drain(), ElementsAre("get", "set c01f"));
}

}  // namespace
}  // namespace ibverify
