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

// Collects MCMemberRecords. Where an answer does not fit, asks again for each
// MLID, and then for each port.
class Collector {
 public:
  Collector(MadPort& port, const Topology& topology, uint64_t key)
      : port_(port), topology_(topology), key_(key) {}

  // False if the SA did not answer, or some members remain unknown.
  bool Collect(const std::set<Mlid>& mlids) {
    const Reply reply = Ask({}, 0);
    if (reply != Reply::kTruncated) return reply == Reply::kWhole;
    return std::ranges::all_of(mlids, [&](Mlid mlid) { return CollectMlid(mlid); });
  }

  std::vector<Record> records;  // Some more than once.

 private:
  enum class Reply : uint8_t { kNone, kTruncated, kWhole };

  bool CollectMlid(Mlid mlid) {
    Record wanted{.mlid = htobe16(Raw(mlid))};
    const Reply reply = Ask(wanted, UMAD_SA_MCM_COMP_MASK_MLID);
    if (reply != Reply::kTruncated || key_ == 0) return reply != Reply::kNone;
    return std::ranges::all_of(topology_.ports(), [&](const Port& member) {
      if (member.lid == kNoLid) return true;
      const uint64_t gid[] = {htobe64(port_.local().gid_prefix), htobe64(Raw(member.guid))};
      std::memcpy(wanted.portgid, gid, sizeof gid);
      return Ask(wanted, UMAD_SA_MCM_COMP_MASK_MLID | UMAD_SA_MCM_COMP_MASK_PORT_GID) ==
             Reply::kWhole;
    });
  }

  Reply Ask(const Record& wanted, uint64_t components) {
    const std::span bytes(reinterpret_cast<const uint8_t*>(&wanted), sizeof wanted);
    std::optional<SaTable> table =
        port_.GetTable({UMAD_SA_ATTR_MCMEMBER_REC, components, bytes, key_});
    if (!table) return Reply::kNone;
    for (size_t i = 0; i < table->size(); ++i) {
      std::memcpy(&records.emplace_back(), (*table)[i], sizeof(Record));
    }
    return table->truncated ? Reply::kTruncated : Reply::kWhole;
  }

  MadPort& port_;
  const Topology& topology_;
  uint64_t key_;
};

// An SM hands out no MLID that some switch has no room for.
std::set<Mlid> PossibleMlids(const Discovery& fabric) {
  unsigned count = kMlidCount;
  for (const LiveSwitch& each : fabric.switches) {
    if (each.mlid_capacity != 0) count = std::min(count, each.mlid_capacity);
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

std::optional<Membership> ReadMembership(MadPort& port, const Discovery& fabric, uint64_t sa_key) {
  const Topology& topology = fabric.topology;
  // Only a query without the key shows the groups that have no members.
  Collector listing(port, topology, 0);
  if (sa_key == 0 || !listing.Collect(PossibleMlids(fabric))) return std::nullopt;
  std::map<Mgid, Group> groups;
  std::set<Mlid> mlids;
  for (const Record& record : listing.records) mlids.insert(GroupOf(record, groups).mlid);

  Collector members(port, topology, sa_key);
  if (!members.Collect(mlids)) return std::nullopt;
  std::map<Guid, PortId> ports;
  for (const Record& record : members.records) {
    const Guid guid{GidAt(record.portgid).low};
    if (guid == Guid{}) return std::nullopt;  // The SA does not trust the key.
    const auto [known, is_new] = ports.try_emplace(guid);
    if (is_new) known->second = ResolveAlias(port, topology, guid);
    if (known->second == kNone) return std::nullopt;
    const JoinState state = record.scope_state & 0xF;
    GroupOf(record, groups).members.push_back({known->second, state});
  }
  Membership membership;
  for (auto& [mgid, group] : groups) membership.groups.push_back(std::move(group));
  membership.Sort();
  return membership;
}

}  // namespace ibverify
