// Our registry, tree builder and distributor program the rig's switches. They are judged
// from what a snapshot then reads in the switches, and from a capture of the SMPs.
#include <fmt/core.h>
#include <infiniband/mad.h>

#include <map>
#include <set>

#include "hw_tests/distributor/wire.h"
#include "hw_tests/rigs/sim/sim_rig.h"
#include "hw_tests/subnet/subnet_suite.h"
#include "src/fabric/generate/random.h"
#include "src/fabric/generate/shapes.h"
#include "src/formats/multicast/mad_trace.h"
#include "src/formats/write/ibnetdiscover.h"
#include "src/multicast/multicast_manager.h"
#include "verify/check.h"
#include "verify/diff/diff.h"

namespace ibverify {
namespace {

constexpr unsigned kIbsimMlids = 1024;
constexpr char kEverything[] = "mcast.* snm.* mft.*";

// Every other one is a solicited-node group.
Mgid MgidOf(unsigned group) {
  return {0xFF12'601B'FFFF'0000, group % 2 == 0 ? 0x1'FF00'0000U + group : group};
}

unsigned FieldOf(Mad mad, MAD_FIELDS field) { return mad_get_field(mad.data(), 0, field); }

class Distributor : public SubnetTest {
 protected:
  // OpenSM routes the fabric, and leaves. Leaves have 21 ports, so a mask has two positions.
  void SetUp() override {
    REQUIRE_CAPABILITY(recable);
    subnet().Recable(Pgft({.down = {18, 3}, .up = {1, 3}}));
    RestartSm({.engine = "ftree"});
    subnet().ReleaseSm();
    wire_.emplace(rig(), host(0));
    state_ = Read();
    fabric_ = state_.fabric.value();
  }

  void StartManager(bool switches_start_empty) {
    manager_.emplace(fabric_.topology, fabric_.unicast.value(),
                     MulticastManager::Options{
                         .mlid_capacities = std::vector(topology().switch_count(), kIbsimMlids),
                         .distribution = {.switches_start_empty = switches_start_empty}});
    for (NodeId at = 0; at < topology().switch_count(); ++at) distributor().ManageTop(at);
  }

  const Topology& topology() const { return fabric_.topology; }
  MftDistributor& distributor() { return manager_->distributor(); }

  void Join(unsigned group, size_t host, std::optional<Mlid> mlid = {}) {
    const PortId port = topology().hosts()[host];
    ASSERT_EQ(manager_->groups().Join({MgidOf(group), port, kFullMember, mlid}),
              JoinStatus::kJoined);
    joined_.emplace(group, host);
  }
  void Leave(std::pair<unsigned, size_t> member) {
    ASSERT_TRUE(manager_->groups().Leave(MgidOf(member.first), topology().hosts()[member.second]));
    joined_.erase(member);
  }

  // Leaves the switch as it may be after a reboot: junk in its table, and a top that shows
  // all of it. The junk is sent by a second distributor, and is in no capture.
  void Scramble(NodeId at) {
    const Mlid last = MlidAt(5 * kMlidsPerBlock - 1);
    MulticastManager other(topology(), *fabric_.unicast,
                           {.distribution = {.switches_start_empty = true}});
    other.distributor().ManageTop(at);
    for (unsigned index = 0; index <= IndexOf(last); index += 7) {
      other.distributor().Set(MlidAt(index), {at, static_cast<PortNum>(1 + index % 3)}, true);
    }
    Drain(other.distributor(), /*faulty_rounds=*/0);
    wire_->TakeCapture();
    reset_.push_back(topology().node(at).guid);
  }

  // In the first round one switch drops half of what reaches it. In the second, some
  // switches are busy and some answers are lost after their Sets took effect.
  void Drain(MftDistributor& source, unsigned faulty_rounds) {
    constexpr unsigned kMostRounds = 10;
    for (unsigned round = 0; round < kMostRounds; ++round) {
      std::vector<MftDistributor::Request> requests;
      std::vector<Mad> smps;
      while (const auto request = source.Next()) {
        if (withholds_(request->mad)) {
          source.OnResponse(request->to, request->mad);
        } else {
          requests.push_back(*request);
          smps.push_back(request->mad);
        }
      }
      if (smps.empty()) return;
      const bool drops = round == 0 && round < faulty_rounds;
      if (drops) SetLossRate(requests.back().to, 50);
      const auto answers =
          wire_->Send(smps, round == 1 && round < faulty_rounds ? "lossy,busy" : "");
      if (drops) SetLossRate(requests.back().to, 0);
      for (size_t i = 0; i < requests.size(); ++i) {
        lost_ += !answers[i];
        answers[i] ? source.OnResponse(requests[i].to, *answers[i]) : source.OnTimeout(requests[i]);
      }
    }
    FAIL() << "the distributor does not come to rest";
  }

  // Sends what is due, and judges the update and the state that it leaves.
  Results Update(unsigned faulty_rounds = 0) {
    Drain(distributor(), faulty_rounds);
    const std::string capture = wire_->TakeCapture();
    const Evidence before = std::exchange(state_, Read());
    state_.Attach(Members());
    MftTrace trace;
    if (capture != wire_->TakeCapture()) {
      Input input("wire.pcap", capture);
      trace = ReadCapturedMftSets(input, topology(), topology().hosts()[0]);
    }
    Results results = Diff(before, state_, {.trace = &trace, .reset = std::exchange(reset_, {})});
    const std::string areas[] = {"mcast.*", "snm.*"};
    for (Result& result : Check(state_, areas)) results.push_back(std::move(result));
    return results;
  }

  // What infiniband-diags reads in the first host's switch.
  static std::string SwitchInfo() {
    return OutputOf(rig().Run(host(0), {.words = {"smpquery", "-D", "switchinfo", "0,1"}}),
                    "smpquery");
  }

  std::set<std::pair<unsigned, size_t>> joined_;  // Groups and hosts.
  // Picks SMPs that the distributor is told have arrived, though they were never sent.
  std::function<bool(const Mad&)> withholds_ = [](const Mad&) { return false; };
  unsigned lost_ = 0;

 private:
  static Evidence Read() {
    const EvidencePath snapshot = subnet().Snapshot();
    return ReadEvidence({&snapshot, 1});
  }

  void SetLossRate(NodeId at, unsigned percent) {
    dynamic_cast<SimRig&>(rig()).ibsim().Command(
        fmt::format("Error \"{}\" {}", IbnetdiscoverId(topology().node(at)), percent));
  }

  // From the test's own record of who has joined. Only the MLIDs are the registry's.
  Membership Members() {
    std::map<unsigned, std::vector<Member>> members;
    for (const auto& [group, host] : joined_) members[group].push_back({topology().hosts()[host]});
    Membership membership;
    for (const auto& [group, ports] : members) {
      const Mlid mlid = manager_->groups().MlidOf(MgidOf(group)).value();
      membership.groups.push_back({.mgid = MgidOf(group), .mlid = mlid, .sl = 0, .members = ports});
    }
    membership.Sort();
    return membership;
  }

  std::optional<Wire> wire_;
  Fabric fabric_;
  Evidence state_;
  std::optional<MulticastManager> manager_;
  std::vector<Guid> reset_;
};

TEST_F(Distributor, SendsJustWhatChangedThroughJoinsLeavesResetsAndLosses) {
  constexpr unsigned kSteps = 16;
  for (NodeId at = 0; at < topology().switch_count(); ++at) Scramble(at);
  StartManager(/*switches_start_empty=*/false);
  distributor().Cover(MlidAt(3 * kMlidsPerBlock - 1));
  Join(1, 0);
  Join(1, 53);
  ASSERT_THAT(Update(/*faulty_rounds=*/2), Satisfy(kEverything));

  Random random(1);
  for (unsigned step = 0; step < kSteps; ++step) {
    for (unsigned joins = 1 + random.Below(6); joins > 0; --joins) {
      const unsigned group = 2 + random.Below(8);
      const auto mlid = group % 2 == 0 ? std::nullopt : std::optional(MlidAt(group * 10));
      Join(group, random.Below(topology().hosts().size()), mlid);
    }
    for (unsigned leaves = random.Below(4); leaves > 0 && joined_.size() > 2; --leaves) {
      Leave(*std::next(joined_.begin(), 2 + random.Below(joined_.size() - 2)));
    }
    if (step % 4 == 3) {
      const NodeId at = random.Below(topology().switch_count());
      Scramble(at);
      distributor().Reset(at);
    }
    ASSERT_THAT(Update(/*faulty_rounds=*/random.Below(3)), Satisfy(kEverything)) << "step " << step;
  }
  EXPECT_GT(lost_, 10);

  while (!joined_.empty()) Leave(*joined_.begin());
  EXPECT_THAT(Update(), Satisfy("mcast.minimal-tree mft.*"));
}

TEST_F(Distributor, RaisesTheTopWithTheTableAndLeavesTheRestOfSwitchInfo) {
  const auto with_top = [before = SwitchInfo()](const std::string& top) {
    return before.substr(0, before.rfind("0x")) + top + "\n";
  };
  StartManager(/*switches_start_empty=*/true);
  Join(1, 1);
  Join(1, 40);
  EXPECT_THAT(Update(), Satisfy(kEverything));
  EXPECT_EQ(SwitchInfo(), with_top("0xc01f"));
  Join(3, 17, Mlid{0xC040});
  Join(3, 20);
  EXPECT_THAT(Update(/*faulty_rounds=*/2), Satisfy(kEverything));
  EXPECT_EQ(SwitchInfo(), with_top("0xc05f"));
}

// The judgement must be able to fail.
TEST_F(Distributor, IsCaughtWhenMasksForHighPortsDoNotArrive) {
  StartManager(/*switches_start_empty=*/true);
  withholds_ = [](const Mad& smp) { return FieldOf(smp, IB_MAD_ATTRMOD_F) >> 28 != 0; };
  Join(1, 1);
  Join(1, 40);
  EXPECT_EQ(ResultOf(Update(), "mcast.delivers").status, Status::kFail);
}

TEST_F(Distributor, IsCaughtWhenTheTopStaysLow) {
  StartManager(/*switches_start_empty=*/true);
  Update();
  withholds_ = [](const Mad& smp) {
    return FieldOf(smp, IB_MAD_ATTRID_F) == IB_ATTR_SWITCH_INFO &&
           FieldOf(smp, IB_MAD_METHOD_F) == IB_MAD_METHOD_SET;
  };
  Join(1, 1, Mlid{0xC040});
  Join(1, 40);
  EXPECT_EQ(ResultOf(Update(), "mcast.delivers").status, Status::kFail);
}

}  // namespace
}  // namespace ibverify
