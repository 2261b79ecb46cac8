#include "src/live/path_records.h"

#include <infiniband/mad.h>

#include <array>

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
  PathQuery(MadPort& port, Lid source) : port_(port) {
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
    return port_.GetTable({IB_SA_ATTR_PATHRECORD, components_, record_});
  }

 private:
  PathQuery& WithGid(MAD_FIELDS field, uint64_t component, Guid guid) {
    uint64_t gid[] = {htobe64(port_.local().gid_prefix), htobe64(Raw(guid))};
    mad_set_array(record_.data(), 0, field, gid);
    components_ |= component;
    return *this;
  }

  MadPort& port_;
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

bool ReadPairByPair(MadPort& port, const Topology& topology, PortId source, PathSls& sls) {
  for (Lid lid{1}; lid <= topology.top_lid(); lid = lid + 1) {
    const PortId target = topology.PortAt(lid);
    if (target == kNone || target == source || target < topology.switch_port_count()) continue;
    const Port& from = topology.port(source);
    std::optional<SaTable> table = PathQuery(port, from.lid).From(from.guid).To(lid).Ask();
    if (!table) return false;
    AddPaths(*table, source, sls);
  }
  return true;
}

}  // namespace

std::optional<PathSls> ReadPathSls(MadPort& port, const Topology& topology) {
  PathSls sls(topology);
  bool tables_fit = true;
  for (PortId source = topology.switch_port_count(); source < topology.ports().size(); ++source) {
    const Port& from = topology.port(source);
    if (from.lid == kNoLid || !topology.CarriesData(source)) continue;
    if (tables_fit) {
      std::optional<SaTable> table = PathQuery(port, from.lid).From(from.guid).Ask();
      if (!table) return std::nullopt;
      AddPaths(*table, source, sls);
      tables_fit = !table->truncated;
    }
    if (!tables_fit && !ReadPairByPair(port, topology, source, sls)) return std::nullopt;
  }
  return sls;
}

PortId ResolveAlias(MadPort& port, const Topology& topology, Guid guid) {
  if (const PortId known = topology.FindPort(guid); known != kNone) return known;
  std::optional<SaTable> table = PathQuery(port, port.local().lid).To(guid).Ask();
  return table && table->size() != 0 ? topology.PortAt(DestinationOf((*table)[0])) : kNone;
}

}  // namespace ibverify
