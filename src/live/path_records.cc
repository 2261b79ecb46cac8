#include "src/live/path_records.h"

#include <infiniband/mad.h>

#include <array>
#include <bit>

#include "src/live/switch_tables.h"

namespace ibverify {
namespace {

// Bits of a PathRecord's component mask.
constexpr uint64_t kByDgid = 1U << 2;
constexpr uint64_t kBySgid = 1U << 3;
constexpr uint64_t kByDlid = 1U << 4;
constexpr uint64_t kBySlid = 1U << 5;
constexpr uint64_t kByPathCount = 1U << 12;
constexpr unsigned kMostPaths = 127;

class PathQuery {
 public:
  PathQuery(SaClient& sa, Lid source) : sa_(sa) {
    mad_set_field(record_.data(), 0, IB_SA_PR_SLID_F, Raw(source));
    mad_set_field(record_.data(), 0, IB_SA_PR_NPATH_F, kMostPaths);
  }

  PathQuery& From(Guid guid) { return WithGid(IB_SA_PR_SGID_F, kBySgid, guid); }
  PathQuery& To(Guid guid) { return WithGid(IB_SA_PR_DGID_F, kByDgid, guid); }
  PathQuery& To(Lid lid) {
    mad_set_field(record_.data(), 0, IB_SA_PR_DLID_F, Raw(lid));
    components_ |= kByDlid;
    return *this;
  }
  std::optional<SaTable> Ask() {
    return sa_.AskEitherWay({IB_SA_ATTR_PATHRECORD, components_, record_});
  }

 private:
  PathQuery& WithGid(MAD_FIELDS field, uint64_t component, Guid guid) {
    uint64_t gid[] = {htobe64(sa_.port().local().gid_prefix), htobe64(Raw(guid))};
    mad_set_array(record_.data(), 0, field, gid);
    components_ |= component;
    return *this;
  }

  SaClient& sa_;
  std::array<uint8_t, IB_SA_PR_RECSZ> record_{};
  uint64_t components_ = kBySlid | kByPathCount;
};

Lid DestinationOf(uint8_t* record) {
  return static_cast<Lid>(mad_get_field(record, 0, IB_SA_PR_DLID_F));
}

void AddPaths(SaTable& table, PortId source, PathSls& sls) {
  for (size_t i = 0; i < table.size(); ++i) {
    sls.Add(source, DestinationOf(table[i]), 1U << mad_get_field(table[i], 0, IB_SA_PR_SL_F));
  }
}

bool ReadPairByPair(SaClient& sa, const Topology& topology, PortId source, PathSls& sls) {
  for (Lid lid{1}; lid <= topology.top_lid(); lid = lid + 1) {
    const PortId target = topology.PortAt(lid);
    if (target == kNone || target == source || target < topology.switch_port_count()) continue;
    const Port& from = topology.port(source);
    std::optional<SaTable> table = PathQuery(sa, from.lid).From(from.guid).To(lid).Ask();
    if (!table) return false;
    AddPaths(*table, source, sls);
  }
  return true;
}

}  // namespace

std::optional<PathSls> ReadPathSls(SaClient& sa, const Topology& topology) {
  PathSls sls(topology);
  bool tables_fit = true;
  for (PortId source = topology.switch_port_count(); source < topology.ports().size(); ++source) {
    const Port& from = topology.port(source);
    if (from.lid == kNoLid || !topology.CarriesData(source)) continue;
    if (tables_fit) {
      std::optional<SaTable> table = PathQuery(sa, from.lid).From(from.guid).Ask();
      if (!table) return std::nullopt;
      AddPaths(*table, source, sls);
      tables_fit = !table->truncated;
    }
    if (!tables_fit && !ReadPairByPair(sa, topology, source, sls)) return std::nullopt;
  }
  return sls;
}

uint64_t AssumeMissingSls(const Discovery& fabric, const PartitionView& partitions, SlMask dropped,
                          PathSls& sls) {
  const Topology& topology = fabric.topology;
  const SlMask harmless = 1U << std::countr_one(dropped) % kSlCount;
  // The SA tells us only of ports that we can talk to ourselves.
  const auto is_shown = [&](PortId port) { return partitions.CanTalk(fabric.local, port); };
  uint64_t count = 0;
  for (PortId source = topology.switch_port_count(); source < topology.ports().size(); ++source) {
    if (!topology.CarriesData(source)) continue;
    for (Lid lid{1}; lid <= topology.top_lid(); lid = lid + 1) {
      const PortId target = topology.PortAt(lid);
      if (target == kNone || target == source || target < topology.switch_port_count() ||
          sls.Get(source, lid) != 0) {
        continue;
      }
      const bool withheld = dropped != 0 && is_shown(source) && is_shown(target) &&
                            partitions.CanTalk(source, target);
      sls.Add(source, lid, withheld ? dropped : harmless);
      ++count;
    }
  }
  return count;
}

PortId PhysicalPortOf(SaClient& sa, const Discovery& fabric, Guid guid) {
  const Topology& topology = fabric.topology;
  if (const PortId known = topology.FindPort(guid); known != kNone) return known;
  const LocalPort& local = sa.port().local();
  std::optional<SaTable> table = PathQuery(sa, local.lid).From(local.general.guid).To(guid).Ask();
  if (!table || table->size() == 0) return kNone;
  const Lid lid = DestinationOf((*table)[0]);
  return topology.PortAt(lid) != kNone ? topology.PortAt(lid) : PortBehind(sa.port(), fabric, lid);
}

}  // namespace ibverify
