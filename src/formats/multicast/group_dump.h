// Multicast groups as files list them, and how they become one Membership.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "src/fabric/multicast/membership.h"
#include "src/formats/input/format.h"

namespace ibverify {

struct ListedMember {
  Guid guid{};  // Of the port, or an alias of it.
  JoinState state = kFullMember;
  uint64_t line = 0;
};

struct ListedGroup {
  Group group;  // Without members.
  uint64_t line = 0;
  std::vector<ListedMember> members;
};

struct GroupDump {
  std::string file;
  bool lists_members = false;
  std::vector<ListedGroup> groups;  // A group may come once for each member.
  std::map<Guid, Guid> aliases;     // The port GUID behind each alias.
};

// opensm-sa.dump. Adds a GroupDump.
Format SaDumpFormat();
// Of a group's parameters, writes those that Group holds. The members must be known.
std::string FormatSaDump(const Topology& topology, const Membership& membership);

// `saquery -g`, `saquery -m` and `saquery MCMR`. Adds a GroupDump.
Format SaqueryGroupsFormat();

// Without a topology the members stay unknown. Throws InputError if the dumps
// disagree with each other or with the topology.
Membership AssembleMembership(const Topology* topology, std::span<const GroupDump> dumps);

}  // namespace ibverify
