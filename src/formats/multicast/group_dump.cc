#include "src/formats/multicast/group_dump.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "src/fabric/input_error.h"
#include "src/fabric/multicast/mft_block.h"

namespace ibverify {
namespace {

PortId PortOfMember(const Topology& topology, const ListedMember& member, const GroupDump& dump) {
  const auto alias = dump.aliases.find(member.guid);
  const PortId port = topology.FindPort(alias == dump.aliases.end() ? member.guid : alias->second);
  if (port == kNone) {
    throw InputError(
        dump.file, member.line,
        fmt::format("the topology has no port {}, which is a member here", member.guid));
  }
  return port;
}

// Every group that any dump lists, without members.
class GroupIndex {
 public:
  void Add(const ListedGroup& listed, const std::string& file) {
    const Group& group = listed.group;
    if (!IsMulticast(group.mgid) || !IsMlid(Raw(group.mlid))) {
      throw InputError(
          file, listed.line,
          fmt::format("no group can have MGID {} and MLID {}", Name(group.mgid), group.mlid));
    }
    const auto [entry, is_new] = index_.try_emplace(group.mgid, groups_.size());
    if (is_new) groups_.push_back(group);
    Group& known = groups_[entry->second];
    if (known.mlid != group.mlid) {
      throw InputError(file, listed.line,
                       fmt::format("{} has MLID {} here and {} in an earlier record",
                                   Name(group.mgid), group.mlid, known.mlid));
    }
    if (!known.sl) known = group;  // A record with the SL has the P_Key too.
  }

  Membership WithoutMembers() const { return {.groups = groups_, .members_known = false}; }

  Membership WithMembersOf(const GroupDump& dump, const Topology& topology) const {
    Membership membership{.groups = groups_};
    for (const ListedGroup& listed : dump.groups) {
      std::vector<Member>& members = membership.groups[index_.at(listed.group.mgid)].members;
      for (const ListedMember& member : listed.members) {
        members.push_back({PortOfMember(topology, member, dump), member.state});
      }
    }
    membership.Sort();
    return membership;
  }

 private:
  absl::flat_hash_map<Mgid, size_t> index_;
  std::vector<Group> groups_;
};

}  // namespace

Membership AssembleMembership(const Topology* topology, std::span<const GroupDump> dumps) {
  GroupIndex index;
  for (const GroupDump& dump : dumps) {
    for (const ListedGroup& listed : dump.groups) index.Add(listed, dump.file);
  }
  Membership membership = index.WithoutMembers();
  membership.Sort();
  const GroupDump* first = nullptr;
  for (const GroupDump& dump : dumps) {
    if (topology == nullptr || !dump.lists_members) continue;
    Membership listed = index.WithMembersOf(dump, *topology);
    if (first == nullptr) {
      first = &dump;
      membership = std::move(listed);
    } else if (listed != membership) {
      const Group& group = *std::ranges::mismatch(listed.groups, membership.groups).in1;
      throw InputError(dump.file, fmt::format("{} has other members here than in {}",
                                              Name(group.mgid), first->file));
    }
  }
  return membership;
}

}  // namespace ibverify
