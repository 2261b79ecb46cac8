#include "src/live/groups.h"

#include <infiniband/umad_sa.h>
#include <infiniband/umad_sa_mcm.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "src/fabric/multicast/mft_block.h"
#include "src/live/path_records.h"

namespace ibverify {
namespace {

using Record = umad_sa_mcmember_record;

Gid GidAt(const uint8_t* bytes) {
  uint64_t halves[2];
  std::memcpy(halves, bytes, sizeof halves);
  return {be64toh(halves[0]), be64toh(halves[1])};
}

Mlid MlidOf(const Record& record) { return Mlid{be16toh(record.mlid)}; }
Guid MemberOf(const Record& record) { return Guid{GidAt(record.portgid).low}; }

// Collects MCMemberRecords. Where an answer does not fit, asks again for each
// MLID, and then for each port.
class Collector {
 public:
  Collector(SaClient& sa, const Topology& topology, bool with_key)
      : sa_(sa), topology_(topology), with_key_(with_key) {}

  // False if the SA does not answer, or stops.
  bool Collect(const std::set<Mlid>& mlids) {
    constexpr unsigned kMostSilences = 3;  // Each takes seconds.
    const Reply reply = Ask({}, 0);
    if (reply != Reply::kTruncated) return reply == Reply::kWhole;
    unsigned silences = 0;
    for (const Mlid mlid : mlids) {
      const Reply outcome = CollectMlid(mlid);
      if (outcome != Reply::kWhole) incomplete.insert(mlid);
      silences = outcome == Reply::kNone ? silences + 1 : 0;
      if (silences == kMostSilences) return false;
    }
    return true;
  }

  std::vector<Record> records;  // Some more than once.
  std::set<Mlid> incomplete;

 private:
  enum class Reply : uint8_t { kNone, kTruncated, kWhole };

  Reply CollectMlid(Mlid mlid) {
    Record wanted{.mlid = htobe16(Raw(mlid))};
    Reply reply = Ask(wanted, UMAD_SA_MCM_COMP_MASK_MLID);
    if (reply != Reply::kTruncated || !with_key_) return reply;
    reply = Reply::kWhole;
    for (const Port& member : topology_.ports()) {
      if (member.lid == kNoLid || reply == Reply::kNone) continue;
      const uint64_t gid[] = {htobe64(sa_.port().local().gid_prefix), htobe64(Raw(member.guid))};
      std::memcpy(wanted.portgid, gid, sizeof gid);
      reply =
          std::min(reply, Ask(wanted, UMAD_SA_MCM_COMP_MASK_MLID | UMAD_SA_MCM_COMP_MASK_PORT_GID));
    }
    return reply;
  }

  Reply Ask(const Record& wanted, uint64_t components) {
    const SaQuery query{UMAD_SA_ATTR_MCMEMBER_REC,
                        components,
                        {reinterpret_cast<const uint8_t*>(&wanted), sizeof wanted}};
    std::optional<SaTable> table = with_key_ ? sa_.AskWithKey(query) : sa_.AskWithoutKey(query);
    if (!table) return Reply::kNone;
    for (size_t i = 0; i < table->size(); ++i) {
      Record record;
      std::memcpy(&record, (*table)[i], sizeof record);
      if (IsMlid(Raw(MlidOf(record)))) records.push_back(record);
    }
    return table->truncated ? Reply::kTruncated : Reply::kWhole;
  }

  SaClient& sa_;
  const Topology& topology_;
  bool with_key_;
};

// An SM hands out no MLID that some switch has no room for.
std::set<Mlid> PossibleMlids(const Discovery& fabric) {
  unsigned count = kMlidCount;
  for (const FoundNode& node : fabric.nodes) {
    const unsigned capacity = node.switch_info ? node.switch_info->mlid_capacity : 0;
    if (capacity != 0) count = std::min(count, capacity);
  }
  std::set<Mlid> mlids;
  for (unsigned i = 0; i < count; ++i) mlids.insert(mlids.end(), MlidAt(i));
  return mlids;
}

Group& GroupOf(const Record& record, std::map<Mgid, Group>& groups) {
  const Group group{.mgid = GidAt(record.mgid),
                    .mlid = MlidOf(record),
                    .pkey = be16toh(record.pkey),
                    .sl = be32toh(record.sl_flow_hop) >> 28};
  return groups.emplace(group.mgid, group).first->second;
}

}  // namespace

std::optional<Membership> ReadMembership(SaClient& sa, const Discovery& fabric,
                                         std::set<Mlid>& incomplete) {
  // Only a query without the key shows the groups that have no members.
  Collector listing(sa, fabric.topology, /*with_key=*/false);
  std::set<Mlid> mlids = PossibleMlids(fabric);
  const bool listed = listing.Collect(mlids);
  if (listed) mlids = listing.incomplete;
  std::map<Mgid, Group> groups;
  for (const Record& record : listing.records) mlids.insert(GroupOf(record, groups).mlid);

  Collector members(sa, fabric.topology, /*with_key=*/true);
  const bool answered = members.Collect(mlids);
  if (!listed && !answered) return std::nullopt;
  // An SA that does not trust the key, and does not drop the query, blanks the members.
  const auto is_blank = [](const Record& record) { return MemberOf(record) == Guid{}; };
  Membership membership{.members_known =
                            answered && std::ranges::none_of(members.records, is_blank)};
  std::map<Guid, PortId> ports;
  for (const Record& record : members.records) {
    Group& group = GroupOf(record, groups);
    if (!membership.members_known) continue;
    const auto [known, is_new] = ports.try_emplace(MemberOf(record));
    if (is_new) known->second = PhysicalPortOf(sa, fabric, MemberOf(record));
    if (known->second == kNone) {
      members.incomplete.insert(group.mlid);
    } else {
      group.members.push_back({known->second, static_cast<JoinState>(record.scope_state & 0xF)});
    }
  }
  for (auto& [mgid, group] : groups) membership.groups.push_back(std::move(group));
  incomplete.merge((membership.members_known ? members : listing).incomplete);
  membership.Sort();
  return membership;
}

}  // namespace ibverify
