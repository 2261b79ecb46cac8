// The multicast groups that the SA must have, given the joins and leaves so far.
#pragma once

#include <map>
#include <set>

#include "hw_tests/scenarios/sa_client.h"

namespace ibverify::scenarios {

class GroupModel {
 public:
  GroupModel(SaClient& sa, const MasterSm& sm) : sa_(sa), sm_(sm) {}

  // Sends the step's joins or leaves. A wrong answer is reported by the next Check().
  void Request(const Step& step, PortId from, const Reach& reach);
  // Ends the memberships that `which` picks, by their port and their group's P_Key.
  void LeaveAll(const Reach& reach, const std::function<bool(PortId, PKey)>& which);

  // A port that a sweep does not find leaves all its groups.
  void DropAbsentPorts(const Reach& reach);
  // A new SM knows no members, and must tell every host to register again.
  void ExpectNewSm();

  // A heavy sweep makes the tree of every MLID that has a group anew.
  void ExpectSweep();
  // The MLIDs of the groups that lost all members in the way of kEmptiedGroupKeepsTree, until
  // something makes OpenSM route them again.
  const std::set<Mlid>& emptied_mlids() const { return emptied_mlids_; }

  // Whether a known fault has left the SA in a state that the model cannot follow, until a new SM.
  bool is_lost() const { return is_lost_; }

  // sa.groups: the SA has the model's groups, MLIDs and members, and no two groups share an MLID
  // unless they may. Gives what the SA has in `found`, by the ports of `topology`. Two queries for
  // each partition.
  Result Check(const Reach& reach, const Topology& topology, Membership& found);

 private:
  struct Known {
    MemberRecord record;
    std::map<Guid, JoinState> members;
    bool predefined = false;  // By the partitions. It stays without members.
  };
  using Groups = std::map<Mgid, Known>;

  void Join(Mgid mgid, const Step& step, PortId from, const Reach& reach);
  void Leave(Mgid mgid, const Step& step, PortId from, const Reach& reach);
  MemberRecord RecordFor(Mgid mgid, PKey pkey) const;
  const Known* BroadcastGroupOf(Mgid mgid) const;
  std::string ReasonToRefuse(const MemberRecord& record, Flaw flaw, PortId from,
                             const Reach& reach) const;
  void Remove(Mgid mgid, Guid port, JoinState bits);
  Groups Read(const Reach& reach);
  void LearnPredefined(const Groups& actual, const Reach& reach);
  void Compare(const Groups& actual, const Reach& reach);
  void CheckSharing();

  SaClient& sa_;
  const MasterSm& sm_;
  Groups groups_;
  std::set<Mgid> created_;           // By a request to the present SM.
  std::optional<Mgid> partly_left_;  // In this step, by a member that stays, but not as FullMember.
  std::set<Mlid> emptied_mlids_;
  bool new_sm_ = true;
  bool is_lost_ = false;
  std::vector<Witness> witnesses_;
};

}  // namespace ibverify::scenarios
