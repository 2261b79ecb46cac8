#include "src/multicast/group_registry.h"

#include <algorithm>

namespace ibverify {
namespace {

constexpr JoinState kAnyState = 0xF;

bool IsFull(JoinState state) { return (state & (kFullMember | kSendOnlyFullMember)) != 0; }

}  // namespace

GroupRegistry::GroupRegistry(const Options& options, Observer observer)
    : consolidate_(options.consolidate),
      observer_(std::move(observer)),
      group_counts_(std::min(options.mlid_count, kMlidCount)) {
  for (unsigned index = 0; index < group_counts_.size(); ++index) {
    free_.insert(free_.end(), MlidAt(index));
  }
}

JoinStatus GroupRegistry::Join(const JoinRequest& request) {
  if (!IsMulticast(request.mgid) || request.state == 0 || request.state > kAnyState) {
    return JoinStatus::kInvalid;
  }
  if (!groups_.contains(request.mgid)) {
    if (const JoinStatus status = Create(request); status != JoinStatus::kJoined) return status;
  }
  Entry& entry = groups_.at(request.mgid);
  JoinState& state = entry.members[request.port];
  const JoinState earlier = std::exchange(state, state | request.state);
  entry.full_members += IsFull(state) && !IsFull(earlier);
  observer_(entry.mlid, {request.port, state}, +1);
  if (earlier != 0) observer_(entry.mlid, {request.port, earlier}, -1);
  return JoinStatus::kJoined;
}

JoinStatus GroupRegistry::Create(const JoinRequest& request) {
  if (!IsFull(request.state)) return JoinStatus::kNoSuchGroup;
  Entry entry{.pkey = request.pkey};
  if (consolidate_) entry.shares_with = SharingKeyOf(request.mgid);
  const std::optional<Mlid> mlid = ChooseMlid(request, entry);
  if (!mlid) return JoinStatus::kNoFreeMlid;
  entry.mlid = *mlid;
  free_.erase(*mlid);
  ++group_counts_[IndexOf(*mlid)];
  if (entry.shares_with) shared_[*entry.shares_with].insert(*mlid);
  groups_.emplace(request.mgid, std::move(entry));
  return JoinStatus::kJoined;
}

std::optional<Mlid> GroupRegistry::ChooseMlid(const JoinRequest& request,
                                              const Entry& entry) const {
  if (request.wanted_mlid && free_.contains(*request.wanted_mlid)) return request.wanted_mlid;
  if (entry.shares_with) {
    const auto partners = shared_.find(*entry.shares_with);
    if (partners != shared_.end()) return *partners->second.begin();
  }
  return free_.empty() ? std::nullopt : std::optional(*free_.begin());
}

bool GroupRegistry::Leave(Mgid mgid, PortId port) {
  const auto group = groups_.find(mgid);
  if (group == groups_.end()) return false;
  Entry& entry = group->second;
  const auto member = entry.members.extract(port);
  if (member.empty()) return false;
  observer_(entry.mlid, {port, member.mapped()}, -1);
  entry.full_members -= IsFull(member.mapped());
  if (entry.full_members > 0) return true;

  for (const auto& [other, state] : entry.members) observer_(entry.mlid, {other, state}, -1);
  Release(entry);
  groups_.erase(group);
  return true;
}

void GroupRegistry::Release(const Entry& entry) {
  if (--group_counts_[IndexOf(entry.mlid)] > 0) return;
  free_.insert(entry.mlid);
  if (!entry.shares_with) return;
  std::set<Mlid>& mlids = shared_[*entry.shares_with];
  mlids.erase(entry.mlid);
  if (mlids.empty()) shared_.erase(*entry.shares_with);
}

std::optional<Mlid> GroupRegistry::MlidOf(Mgid mgid) const {
  const auto group = groups_.find(mgid);
  return group == groups_.end() ? std::nullopt : std::optional(group->second.mlid);
}

Membership GroupRegistry::membership() const {
  Membership membership;
  for (const auto& [mgid, entry] : groups_) {
    Group group{.mgid = mgid, .mlid = entry.mlid, .pkey = entry.pkey, .sl = 0};
    for (const auto& [port, state] : entry.members) group.members.push_back({port, state});
    membership.groups.push_back(std::move(group));
  }
  membership.Sort();
  return membership;
}

}  // namespace ibverify
