// Keeps multicast groups and their members, and hands out MLIDs.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <map>
#include <optional>
#include <set>

#include "src/fabric/multicast/membership.h"
#include "src/fabric/multicast/mft_block.h"
#include "src/multicast/solicited_node.h"

namespace ibverify {

struct JoinRequest {
  Mgid mgid;
  PortId port = kNone;
  JoinState state = kFullMember;  // Adds to any that the port has.
  // These count only if the join creates the group.
  std::optional<Mlid> wanted_mlid;
  uint16_t pkey = 0xFFFF;
};

enum class JoinStatus : uint8_t {
  kJoined,
  kInvalid,      // No multicast GID, or no join state.
  kNoSuchGroup,  // Only a full member, send-only or not, can create a group.
  kNoFreeMlid,
};

// With consolidation on, each IPv6 solicited-node group keeps its own members
// and lifetime, but those of one P_Key and scope share an MLID. No operation's
// cost grows with the number of groups.
class GroupRegistry {
 public:
  struct Options {
    unsigned mlid_count = kMlidCount;
    bool consolidate = true;
  };
  // Told of each membership that starts (+1) or ends (-1).
  using Observer = std::function<void(Mlid, const Member&, int change)>;

  GroupRegistry(const Options& options, Observer observer);

  // Changes nothing unless it returns kJoined.
  JoinStatus Join(const JoinRequest& request);
  // False if the port is no member. A group ends with its last full member, and
  // an MLID is freed with its last group.
  bool Leave(Mgid mgid, PortId port);

  std::optional<Mlid> MlidOf(Mgid mgid) const;
  size_t free_mlids() const { return free_.size(); }
  Membership membership() const;

 private:
  struct Entry {
    Mlid mlid{};
    uint16_t pkey = 0;
    std::optional<SharingKey> shares_with;  // Matched once, at creation.
    std::map<PortId, JoinState> members;
    size_t full_members = 0;
  };

  std::optional<Mlid> ChooseMlid(const JoinRequest& request, const Entry& entry) const;
  JoinStatus Create(const JoinRequest& request);
  void Release(const Entry& entry);

  bool consolidate_;
  Observer observer_;
  absl::flat_hash_map<Mgid, Entry> groups_;
  std::set<Mlid> free_;
  std::vector<uint32_t> group_counts_;  // By MLID.
  std::map<SharingKey, std::set<Mlid>> shared_;
};

}  // namespace ibverify
