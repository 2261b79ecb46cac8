// The multicast groups that a subnet administrator knows, and who has joined them.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "src/fabric/multicast/mgid.h"
#include "src/fabric/topology.h"

namespace ibverify {

// The bits of MCMemberRecord.JoinState.
using JoinState = uint8_t;
inline constexpr JoinState kFullMember = 1;
inline constexpr JoinState kNonMember = 2;  // Sends and receives, but keeps no group alive.
inline constexpr JoinState kSendOnlyNonMember = 4;
inline constexpr JoinState kSendOnlyFullMember = 8;

constexpr bool Receives(JoinState state) { return (state & (kFullMember | kNonMember)) != 0; }

struct Member {
  PortId port = kNone;  // An end port, or port 0 of a switch.
  JoinState state = kFullMember;

  bool operator==(const Member&) const = default;
};

struct Group {
  Mgid mgid;
  Mlid mlid{};
  uint16_t pkey = 0xFFFF;
  std::optional<uint8_t> sl;    // Some listings leave it out.
  std::vector<Member> members;  // By port, each once.

  bool operator==(const Group&) const = default;
};

// Attached to Evidence as it is.
struct Membership {
  std::vector<Group> groups;  // By MLID, then MGID.
  // An SA hides the members from a query that lacks its key.
  bool members_known = true;
  // MLIDs that may have groups or members that are not listed, in order.
  std::vector<Mlid> incomplete;

  // Puts groups and members in order, and merges the members that share a port.
  void Sort();
  std::span<const Group> GroupsOf(Mlid mlid) const;

  bool operator==(const Membership&) const = default;
};

// The switch port through which a member sends and receives: its own, for a
// switch. kNone if its cable does not lead to a switch or carries no data.
PortId AttachmentOf(const Topology& topology, PortId member);

}  // namespace ibverify
