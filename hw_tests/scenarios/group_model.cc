#include "hw_tests/scenarios/group_model.h"

#include <algorithm>

#include "hw_tests/scenarios/known_faults.h"
#include "src/formats/partitions/partition_config.h"

namespace ibverify::scenarios {
namespace {

constexpr JoinState kKeepsGroup = kFullMember | kSendOnlyFullMember;
constexpr uint32_t kIpoibQKey = 0xB1B;
constexpr uint8_t kMtu2048 = 4;
constexpr uint8_t kRate10Gbps = 3;
constexpr Guid kUnknownGuid{0x00FF'FFFF'FFFF'FFFF};

Mgid BroadcastMgid(unsigned scope, PKey pkey) {
  return {0xFF10'401B'0000'0000 | uint64_t{scope} << 48 | uint64_t{pkey} << 16, 0xFFFF'FFFF};
}

bool HasFullMember(const std::map<Guid, JoinState>& members) {
  return std::ranges::any_of(members, [](auto each) { return (each.second & kKeepsGroup) != 0; });
}

// The scope is left out, as the partitions may set any.
Mgid WithoutScope(Mgid mgid) { return {mgid.high & ~(uint64_t{0xF} << 48), mgid.low}; }

// Those that partitions.conf asks for, in the partitions that have a member.
std::set<Mgid> RequiredGroups(const SmConfig& config, const Reach& reach) {
  const auto file = config.files.find(kPartitionFile);
  if (file == config.files.end()) return {BroadcastMgid(0, 0xFFFF)};
  std::set<Mgid> required;
  for (const Partition& partition : ParsePartitionConfig(kPartitionFile, file->second).partitions) {
    const PKey pkey = partition.pkey | kFullMembership;
    if (std::ranges::none_of(reach.end_ports,
                             [&](PortId id) { return reach.InPartition(id, pkey); })) {
      continue;
    }
    if (partition.ipoib) required.insert(BroadcastMgid(0, pkey));
    for (Mgid mgid : partition.mgids) {
      const std::optional<PKey> own = IpoibPkeyOf(mgid);
      if (own && (!partition.ipoib || (*own != 0 && *own != pkey))) continue;  // Not valid.
      if (own) mgid.high |= uint64_t{pkey} << 16;
      required.insert(WithoutScope(mgid));
    }
  }
  return required;
}

}  // namespace

const GroupModel::Known* GroupModel::BroadcastGroupOf(Mgid mgid) const {
  const std::optional<PKey> pkey = IpoibPkeyOf(mgid);
  const auto found = pkey ? groups_.find(BroadcastMgid(ScopeOf(mgid), *pkey)) : groups_.end();
  return found == groups_.end() ? nullptr : &found->second;
}

// As IPoIB does, a new group takes its settings from the broadcast group.
MemberRecord GroupModel::RecordFor(Mgid mgid, PKey pkey) const {
  if (const auto found = groups_.find(mgid); found != groups_.end()) return found->second.record;
  const Known* broadcast = BroadcastGroupOf(mgid);
  MemberRecord record =
      broadcast != nullptr
          ? broadcast->record
          : MemberRecord{.pkey = pkey, .qkey = kIpoibQKey, .mtu = kMtu2048, .rate = kRate10Gbps};
  record.mgid = mgid;
  return record;
}

// Empty if the SA must accept the join.
std::string GroupModel::ReasonToRefuse(const MemberRecord& record, Flaw flaw, PortId from,
                                       const Reach& reach) const {
  const SmConfig& config = sm_.config();
  if (record.join_state == 0) return "it has no JoinState";
  if (flaw == Flaw::kImpossibleMtu) return "it asks for an MTU above 4096";
  if (flaw == Flaw::kInvalidPKey) return "its P_Key is not valid";
  if (flaw == Flaw::kUnknownPort) return "no port has its GID";
  if (!reach.InPartition(from, record.pkey)) return "the port is not in the group's partition";
  if (record.mtu > reach.devices.port(from).info.Get(IB_PORT_NEIGHBOR_MTU_F) ||
      GbpsOfRate(record.rate) > NominalGbps(reach.devices.RateOf(from))) {
    return "the port's link cannot carry the group's MTU and rate";
  }
  if (groups_.contains(record.mgid)) {
    const bool validates = config.Flag("mcgroup_join_validation", true);
    return flaw == Flaw::kWrongQKey && validates ? "its Q_Key is not the group's" : "";
  }
  if ((record.join_state & kKeepsGroup) == 0) return "only a full member can create a group";
  if (flaw == Flaw::kNoCreationFields) return "it lacks the fields that create a group";
  if (IpoibPkeyOf(record.mgid) && config.Flag("ipoib_mcgroup_creation_validation", true) &&
      BroadcastGroupOf(record.mgid) == nullptr) {
    return "its link has no broadcast group";
  }
  return "";
}

void GroupModel::Join(Mgid mgid, const Step& step, PortId from, const Reach& reach) {
  const bool exists = groups_.contains(mgid);
  if (step.flaw == Flaw::kWrongQKey && !exists) return;
  // A broadcast group is the partition's to create.
  const bool is_broadcast = mgid == BroadcastMgid(ScopeOf(mgid), step.pkey);
  const Flaw flaw = is_broadcast && !exists ? Flaw::kNoCreationFields : step.flaw;
  MemberRecord record = RecordFor(mgid, step.pkey);
  record.port = reach.devices.design().port(from).guid;
  record.join_state = step.join_state;
  const std::string reason = ReasonToRefuse(record, flaw, from, reach);

  MemberRecord sent = record;
  if (flaw == Flaw::kWrongQKey) ++sent.qkey;
  if (flaw == Flaw::kInvalidPKey) sent.pkey = kFullMembership;
  if (flaw == Flaw::kUnknownPort) sent.port = kUnknownGuid;
  const std::optional<MemberRecord> answer = sa_.Join(from, sent, flaw);
  const auto report = [&](const std::string& what) {
    witnesses_.push_back(
        Finding(fmt::format("the SA {} the join of {} to {}{}", answer ? "accepts" : "refuses",
                            reach.NameOf(from), Name(mgid), what),
                "join"));
  };
  if (answer.has_value() != reason.empty()) {
    return report(answer ? ", though " + reason : ", which is valid");
  }
  if (!answer) return;
  if (!exists) {
    record.mlid = answer->mlid;
    groups_[mgid].record = record;
    created_.insert(mgid);
  }
  Known& group = groups_[mgid];
  if (!group.members.contains(record.port)) emptied_mlids_.erase(group.record.mlid);
  const JoinState state = group.members[record.port] |= record.join_state;
  if (answer->mlid != group.record.mlid || !IsMlid(Raw(answer->mlid)) ||
      answer->join_state != state || answer->qkey != group.record.qkey ||
      answer->mtu != group.record.mtu || answer->rate != group.record.rate ||
      answer->scope != ScopeOf(mgid)) {
    report(", but answers with other values than the group's and the member's");
  }
}

void GroupModel::Leave(Mgid mgid, const Step& step, PortId from, const Reach& reach) {
  MemberRecord record = RecordFor(mgid, step.pkey);
  const Guid asker = record.port = reach.devices.design().port(from).guid;
  record.join_state = step.join_state;
  const auto group = groups_.find(mgid);
  JoinState held = 0;
  if (group != groups_.end()) {
    for (const auto& [port, state] : group->second.members) {
      if (port == asker) held = state;
      if (port != asker && step.flaw == Flaw::kForAnotherPort) record.port = port;
    }
  }
  const bool valid = record.port == asker && step.join_state != 0 && (step.join_state & ~held) == 0;
  if (sa_.Leave(from, record).has_value() != valid) {
    witnesses_.push_back(
        Finding(fmt::format("the SA {} {}valid leave by {} from {}", valid ? "refuses" : "accepts",
                            valid ? "a " : "an in", reach.NameOf(from), Name(mgid)),
                "leave"));
  }
  if (!valid) return;
  const JoinState rest = held & ~step.join_state;
  if (rest != 0 && (rest & kFullMember) == 0) partly_left_ = mgid;
  const Mlid mlid = group->second.record.mlid;
  Remove(mgid, asker, step.join_state);
  const bool emptied = !groups_.contains(mgid) || groups_.at(mgid).members.empty();
  if (rest == 0) emptied_mlids_.erase(mlid);
  if (rest != 0 && (held & kFullMember) == 0 && emptied) emptied_mlids_.insert(mlid);
}

// A group ends with its last full member. A predefined one then loses its other members.
void GroupModel::Remove(Mgid mgid, Guid port, JoinState bits) {
  Known& group = groups_.at(mgid);
  const bool had_full_member = HasFullMember(group.members);
  if ((group.members[port] &= ~bits) == 0) group.members.erase(port);
  if (!had_full_member || HasFullMember(group.members)) return;
  group.members.clear();
  if (!group.predefined) groups_.erase(mgid);
}

void GroupModel::Request(const Step& step, PortId from, const Reach& reach) {
  for (unsigned i = 0; i < step.count; ++i) {
    const Mgid mgid{step.mgid.high, step.mgid.low + i};
    step.action == Action::kJoin ? Join(mgid, step, from, reach) : Leave(mgid, step, from, reach);
  }
}

void GroupModel::LeaveAll(const Reach& reach, const std::function<bool(PortId, PKey)>& which) {
  if (is_lost_) return;
  for (const auto& [mgid, group] : Groups(groups_)) {
    for (const auto& [port, state] : group.members) {
      const PortId id = reach.devices.design().FindPort(port);
      if (which(id, group.record.pkey)) Leave(mgid, {.join_state = state}, id, reach);
    }
  }
}

void GroupModel::DropAbsentPorts(const Reach& reach) {
  for (const auto& [mgid, group] : Groups(groups_)) {
    for (const auto& [port, state] : group.members) {
      const bool absent = !reach.ports[reach.devices.design().FindPort(port)] ||
                          reach.devices.Peer(reach.sm_port) == kNone;
      if (absent && groups_.contains(mgid)) Remove(mgid, port, state);
    }
  }
}

void GroupModel::ExpectSweep() {
  for (const auto& [mgid, group] : groups_) emptied_mlids_.erase(group.record.mlid);
}

void GroupModel::ExpectNewSm() {
  emptied_mlids_.clear();
  groups_.clear();
  created_.clear();
  new_sm_ = true;
  is_lost_ = false;
}

// The SA shows a port only the groups of its own partitions.
GroupModel::Groups GroupModel::Read(const Reach& reach) {
  Groups actual;
  std::set<PKey> seen{0};
  for (const PortId id : reach.end_ports) {
    const size_t before = seen.size();
    for (const PKey key : reach.devices.port(id).pkeys) seen.insert(PartitionOf(key));
    if (seen.size() == before) continue;
    for (const MemberRecord& record : sa_.Groups(id)) actual[record.mgid].record = record;
    for (const MemberRecord& record : sa_.Members(id)) {
      actual[record.mgid].members[record.port] = record.join_state;
    }
  }
  return actual;
}

// Predefined groups come and go with their partitions.
void GroupModel::LearnPredefined(const Groups& actual, const Reach& reach) {
  std::erase_if(groups_, [](const auto& each) {
    return each.second.predefined && each.second.members.empty();
  });
  std::set<Mgid> missing = RequiredGroups(sm_.config(), reach);
  for (const auto& [mgid, group] : actual) {
    missing.erase(WithoutScope(mgid));
    if (!created_.contains(mgid)) groups_.insert({mgid, {group.record, {}, true}});
  }
  for (const Mgid mgid : missing) {
    witnesses_.push_back(Finding(
        fmt::format("the SA lacks {} (in any scope), which the partitions define", Name(mgid)),
        "predefined"));
  }
}

void GroupModel::Compare(const Groups& actual, const Reach& reach) {
  const Topology& design = reach.devices.design();
  const auto report = [&](Mgid mgid, const std::string& what) {
    const bool known = partly_left_ == mgid;
    witnesses_.push_back(Finding(fmt::format("in the SA, {} {}", Name(mgid), what),
                                 known ? kPartialLeaveDropsMember : "members"));
  };
  for (const auto& [mgid, group] : actual) {
    if (!groups_.contains(mgid)) report(mgid, "still exists, without a full member");
  }
  for (const auto& [mgid, group] : groups_) {
    const auto found = actual.find(mgid);
    if (found == actual.end()) {
      report(mgid, "is missing");
      continue;
    }
    if (found->second.record.mlid != group.record.mlid) {
      report(mgid, fmt::format("has {}, not {}", found->second.record.mlid, group.record.mlid));
    }
    std::map<Guid, std::pair<unsigned, unsigned>> states;  // Found, and expected.
    for (const auto& [port, state] : found->second.members) states[port].first = state;
    for (const auto& [port, state] : group.members) states[port].second = state;
    for (const auto& [port, state] : states) {
      if (state.first == state.second) continue;
      const PortId id = design.FindPort(port);
      report(mgid,
             fmt::format("has JoinState {} for {}, not {}", state.first,
                         id == kNone ? fmt::format("{}", port) : reach.NameOf(id), state.second));
    }
  }
}

void GroupModel::CheckSharing() {
  const bool consolidates = sm_.config().Flag("consolidate_ipv6_snm_req");
  std::map<Mlid, Mgid> first_on;
  std::map<SolicitedNodeClass, Mlid> mlid_of;
  for (const auto& [mgid, group] : groups_) {
    const Mlid mlid = group.record.mlid;
    const auto kind = consolidates ? SolicitedNodeClassOf(mgid) : std::nullopt;
    const Mgid other = first_on.try_emplace(mlid, mgid).first->second;
    if (other != mgid && (!kind || kind != SolicitedNodeClassOf(other))) {
      const bool known = consolidates && PassesForSolicitedNode(mgid, other);
      witnesses_.push_back(Finding(fmt::format("{} and {} share {}", Name(other), Name(mgid), mlid),
                                   known ? kLooseSolicitedNodeSignature : "shared"));
    }
    if (kind && mlid_of.try_emplace(*kind, mlid).first->second != mlid) {
      witnesses_.push_back(Finding(fmt::format("{} has {}, but others of its kind have {}",
                                               Name(mgid), mlid, mlid_of[*kind]),
                                   "not shared"));
    }
  }
}

Result GroupModel::Check(const Reach& reach, const Topology& topology, Membership& found) {
  const Groups actual = Read(reach);
  LearnPredefined(actual, reach);
  Compare(actual, reach);
  CheckSharing();
  partly_left_.reset();
  if (std::exchange(new_sm_, false) && !sm_.config().Flag("no_clients_rereg")) {
    for (const PortId id : reach.devices.design().hosts()) {
      if (!reach.ports[id] || reach.devices.port(id).told_to_reregister) continue;
      witnesses_.push_back(
          Finding("a new SM did not set ClientReregister on " + reach.NameOf(id), "reregister"));
    }
  }
  for (const auto& [mgid, group] : actual) {
    Group& listed = found.groups.emplace_back(
        Group{mgid, group.record.mlid, group.record.pkey, group.record.sl_flow_hop >> 28});
    for (const auto& [port, state] : group.members) {
      if (const PortId id = topology.FindPort(port); id != kNone)
        listed.members.push_back({id, state});
    }
  }
  found.Sort();
  for (Witness& witness : witnesses_) {
    if (sm_.config().Flag("allow_both_pkeys")) witness.key = kBothPKeysHideGroups;
    is_lost_ |= witness.key == kBothPKeysHideGroups || witness.key == kPartialLeaveDropsMember;
  }
  Result result = Judged(std::exchange(witnesses_, {}));
  result.summary = Count(result.violations, "difference") + " from the model of the groups";
  return result;
}

}  // namespace ibverify::scenarios
