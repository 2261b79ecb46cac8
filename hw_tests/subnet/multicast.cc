// Joins and leaves through a real SA client, the MFT Sets that they cause, and MLID sharing.
#include <fmt/core.h>

#include <set>

#include "hw_tests/subnet/spare.h"
#include "hw_tests/subnet/subnet_suite.h"
#include "src/fabric/multicast/membership.h"
#include "src/fabric/multicast/multicast_tables.h"
#include "verify/check.h"
#include "verify/evidence/testing.h"

namespace ibverify {
namespace {

using testing::Each;
using testing::IsEmpty;

constexpr char kTrees[] = "mcast.delivers mcast.loop-free mcast.minimal-tree";

// IPv4 groups in 239.255/16, which is for a site's own use.
std::string Group(unsigned n) { return fmt::format("ff12:401b:ffff::fff:{:x}", 0x100 + n); }

std::vector<std::string> Groups(unsigned count) {
  std::vector<std::string> mgids;
  for (unsigned n = 0; n < count; ++n) mgids.push_back(Group(n));
  return mgids;
}

std::string SolicitedNode(unsigned address, unsigned scope = 2) {
  return fmt::format("ff1{:x}:601b:ffff::1:ffab:{:x}", scope, address);
}

// The ports that the SA has as members.
std::vector<Guid> MembersOf(const EvidencePath& path, const std::string& mgid) {
  const Evidence evidence = ReadEvidence({&path, 1});
  const Membership* membership = evidence.Find<Membership>();
  if (membership == nullptr) throw std::runtime_error("the SA did not name the members");
  std::vector<Guid> guids;
  for (const auto& group : membership->groups) {
    if (group.mgid != ParseGid(mgid)) continue;
    for (const Member& member : group.members) {
      guids.push_back(evidence.fabric->topology.port(member.port).guid);
    }
  }
  return guids;
}

class Multicast : public SubnetTest {
 protected:
  void SetUp() override {
    REQUIRE_CAPABILITY(restart_sm);
    REQUIRE_CAPABILITY(join);
    SubnetTest::SetUp();
    if (IsSkipped()) return;
    if (rig().hosts().size() < 3) GTEST_SKIP() << "needs three hosts";
    RestartSm(settings());
  }

  virtual SmSettings settings() const {
    // Or OpenSM would refuse the groups of any link that has no broadcast group.
    return {.engine = "updn",
            .files = {{"opensm.conf", "ipoib_mcgroup_creation_validation FALSE\n"}},
            .trace_mads = true};
  }

  // Three different hosts, as far apart as the order of the rig's hosts tells.
  static Host first() { return host(0); }
  static Host middle() { return host(rig().hosts().size() / 2); }
  static Host last() { return rig().hosts().back(); }
  static Guid GuidOf(const Host& host) { return PortGuidOf(rig(), host); }
};

TEST_F(Multicast, TreeFollowsJoinsAndLeaves) {
  const Joined a = subnet().Join(first(), {Group(0)});
  const Joined b = subnet().Join(middle(), {Group(0)});
  Joined c = subnet().Join(last(), {Group(0)});
  const EvidencePath three = subnet().Snapshot();
  EXPECT_THAT(MembersOf(three, Group(0)),
              testing::UnorderedElementsAre(GuidOf(first()), GuidOf(middle()), GuidOf(last())));
  EXPECT_THAT(Checked(three), Satisfy(kTrees));

  c.leave.Now();
  const EvidencePath two = subnet().Snapshot();
  EXPECT_THAT(MembersOf(two, Group(0)),
              testing::UnorderedElementsAre(GuidOf(first()), GuidOf(middle())));
  EXPECT_THAT(Checked(two), Satisfy(kTrees));
}

TEST_F(Multicast, LastLeaveTakesTheTreeAway) {
  {
    const Joined a = subnet().Join(first(), {Group(0)});
    const Joined b = subnet().Join(last(), {Group(0)});
  }
  const EvidencePath after = subnet().Snapshot();
  EXPECT_THAT(MembersOf(after, Group(0)), IsEmpty());
  EXPECT_THAT(Checked(after), Satisfy("mcast.minimal-tree"));
}

TEST_F(Multicast, TreesMoveOffAFailedCable) {
  REQUIRE_CAPABILITY(unplug);
  const Joined a = subnet().Join(first(), Groups(3));
  const Joined b = subnet().Join(last(), Groups(3));
  const EvidencePath before = subnet().Snapshot();
  const Evidence evidence = ReadEvidence({&before, 1});
  const Topology& topology = evidence.fabric->topology;
  std::vector<PortId> cable;
  for (const MftBit bit : evidence.Find<MulticastTables>()->Bits(a.mlids[0])) {
    const PortId port = topology.PortOf(bit.at, bit.port);
    if (cable.empty() && IsSpare(topology, port)) cable = {port};
  }
  if (cable.empty()) GTEST_SKIP() << "the tree has no cable that can be spared";
  const Undo outage = subnet().Unplug(topology, cable);
  EXPECT_THAT(Checked(subnet().Snapshot()), Satisfy(kTrees));
}

// Two hosts are in enough groups to fill more than one MFT block.
class MftUpdate : public Multicast {
 protected:
  void SetUp() override {
    Multicast::SetUp();
    if (IsSkipped()) return;
    members_.push_back(subnet().Join(first(), Groups(40)));
    members_.push_back(subnet().Join(last(), Groups(40)));
  }
  void TearDown() override {
    members_.clear();
    Multicast::TearDown();
  }

  static Results Update(const std::function<void()>& action) {
    const EvidencePath before = subnet().Snapshot();
    const EvidencePath trace = subnet().TraceMads(action);
    Results results = Diffed(before, subnet().Snapshot(), trace);
    RecordProperty("mft_sets_sent", MetricOf(ResultOf(results, "mft.minimal-update"), "sent"));
    RecordProperty("mft_sets_needed", MetricOf(ResultOf(results, "mft.minimal-update"), "needed"));
    return results;
  }

  std::vector<Joined> members_;
};

TEST_F(MftUpdate, OfAJoin) {
  const Results results = Update([&] { members_.push_back(subnet().Join(middle(), {Group(7)})); });
  EXPECT_GT(MetricOf(ResultOf(results, "mft.minimal-update"), "needed"), 0);
  EXPECT_THAT(results, Satisfy("mft.complete-update"));
  EXPECT_THAT(results, ShowKnownFault("mft-resend", "mft.minimal-update"));
}

TEST_F(MftUpdate, OfALeave) {
  Joined third = subnet().Join(middle(), {Group(7)});
  const Results results = Update([&] { third.leave.Now(); });
  EXPECT_GT(MetricOf(ResultOf(results, "mft.minimal-update"), "needed"), 0);
  EXPECT_THAT(results, Satisfy("mft.complete-update"));
  EXPECT_THAT(results, ShowKnownFault("mft-resend", "mft.minimal-update"));
}

TEST_F(MftUpdate, OfAnIdleSweep) {
  const Results results = Update([&] { subnet().sm().Sweep(); });
  EXPECT_EQ(MetricOf(ResultOf(results, "mft.minimal-update"), "needed"), 0);
  EXPECT_THAT(results, ShowKnownFault("mft-resend", "mft.minimal-update"));
}

TEST_F(Multicast, SolicitedNodeGroupsStayApartByDefault) {
  const Joined a = subnet().Join(first(), {SolicitedNode(1), SolicitedNode(2)});
  EXPECT_NE(a.mlids[0], a.mlids[1]);
  EXPECT_EQ(ResultOf(Checked(subnet().Snapshot()), "snm.shared-mlid").status, Status::kWarn);
}

class SolicitedNodeSharing : public Multicast {
 protected:
  SmSettings settings() const override {
    SmSettings sharing = Multicast::settings();
    sharing.options.emplace_back("--consolidate_ipv6_snm_req");
    return sharing;
  }
};

TEST_F(SolicitedNodeSharing, GroupsShareAnMlidButNotMembers) {
  const Joined a = subnet().Join(first(), {SolicitedNode(1), SolicitedNode(3)});
  const Joined b = subnet().Join(middle(), {SolicitedNode(1)});
  const Joined c = subnet().Join(last(), {SolicitedNode(2), SolicitedNode(3)});
  EXPECT_THAT((std::vector{a.mlids[1], b.mlids[0], c.mlids[0], c.mlids[1]}), Each(a.mlids[0]));
  const EvidencePath snapshot = subnet().Snapshot();
  EXPECT_THAT(MembersOf(snapshot, SolicitedNode(2)), testing::ElementsAre(GuidOf(last())));
  EXPECT_THAT(Checked(snapshot), Satisfy(std::string(kTrees) + " snm.shared-mlid"));
}

TEST_F(SolicitedNodeSharing, OtherScopesAndOrdinaryGroupsStayApart) {
  const Joined a = subnet().Join(
      first(), {SolicitedNode(1), SolicitedNode(1, /*scope=*/5), "ff12:601b:ffff::1:feab:1"});
  EXPECT_EQ(std::set(a.mlids.begin(), a.mlids.end()).size(), 3);
  EXPECT_THAT(Checked(subnet().Snapshot()), Satisfy("snm.shared-mlid"));
}

TEST_F(SolicitedNodeSharing, OtherPartitionsStayApart) {
  REQUIRE_CAPABILITY(recable);  // A lab's partitions are not ours to change.
  SmSettings partitioned = settings();
  partitioned.options.emplace_back("--Pconfig=partitions");
  partitioned.files["partitions"] = "Default=0x7fff : ALL=full;\nOther=0x1 : ALL=full;\n";
  RestartSm(partitioned);
  const Joined a = subnet().Join(
      first(), {SolicitedNode(1), "ff12:601b:8001::1:ffab:1", "ff12:601b:8001::1:ffab:2"});
  EXPECT_NE(a.mlids[0], a.mlids[1]);
  EXPECT_EQ(a.mlids[1], a.mlids[2]);
  EXPECT_THAT(Checked(subnet().Snapshot()), Satisfy("snm.shared-mlid"));
}

TEST_F(SolicitedNodeSharing, TheMlidOutlivesItsFirstGroup) {
  Joined a = subnet().Join(first(), {SolicitedNode(1)});
  const Joined b = subnet().Join(middle(), {SolicitedNode(2)});
  const Joined c = subnet().Join(last(), {SolicitedNode(2)});
  a.leave.Now();
  const Joined other = subnet().Join(first(), {Group(0)});
  EXPECT_NE(other.mlids[0], b.mlids[0]);
  EXPECT_THAT(Checked(subnet().Snapshot()), Satisfy(std::string(kTrees) + " snm.shared-mlid"));
}

}  // namespace
}  // namespace ibverify
