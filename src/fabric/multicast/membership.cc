#include "src/fabric/multicast/membership.h"

#include <algorithm>

namespace ibverify {

void Membership::Sort() {
  std::ranges::sort(groups, {},
                    [](const Group& group) { return std::pair(group.mlid, group.mgid); });
  for (Group& group : groups) {
    std::ranges::sort(group.members, {}, &Member::port);
    size_t kept = 0;
    for (const Member member : group.members) {
      if (kept > 0 && group.members[kept - 1].port == member.port) {
        group.members[kept - 1].state |= member.state;
      } else {
        group.members[kept++] = member;
      }
    }
    group.members.resize(kept);
  }
}

std::span<const Group> Membership::GroupsOf(Mlid mlid) const {
  return {std::ranges::lower_bound(groups, mlid, {}, &Group::mlid),
          std::ranges::upper_bound(groups, mlid, {}, &Group::mlid)};
}

PortId AttachmentOf(const Topology& topology, PortId member) {
  if (topology.IsSwitch(topology.port(member).node)) return member;
  const bool attached =
      topology.CarriesData(member) && topology.IsSwitch(topology.Neighbour(member));
  return attached ? topology.port(member).peer : kNone;
}

}  // namespace ibverify
