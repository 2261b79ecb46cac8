#include "hw_tests/scenarios/path_checks.h"

#include <algorithm>

namespace ibverify::scenarios {
namespace {

// The partitions in which two ports can talk: both are members, and one of them is a full member.
std::set<PKey> CommonPartitions(const std::vector<PKey>& a, const std::vector<PKey>& b) {
  std::set<PKey> common;
  for (const PKey ours : a) {
    if (PartitionOf(ours) == 0) continue;
    for (const PKey theirs : b) {
      if (PartitionOf(ours) == PartitionOf(theirs) && ((ours | theirs) & kFullMembership) != 0) {
        common.insert(PartitionOf(ours));
      }
    }
  }
  return common;
}

// The ports by which a packet leaves on its way to the LID; empty if it does not arrive.
std::vector<PortId> RouteTo(Lid lid, PortId source, const Fabric& fabric) {
  const Topology& topology = fabric.topology;
  std::vector<PortId> exits{source};
  while (topology.IsSwitch(topology.Neighbour(exits.back()))) {
    const NodeId at = topology.Neighbour(exits.back());
    exits.push_back(topology.PortOf(at, fabric.unicast->Get(at, lid)));
    if (exits.back() == kNone || exits.size() > topology.switch_count() + 1) return {};
  }
  if (topology.port(exits.back()).peer != topology.PortAt(lid)) return {};
  return exits;
}

// What is wrong with the record of a route; empty if nothing is.
std::string FaultIn(const PathRecord& path, const std::vector<PortId>& route, const Reach& reach,
                    const Topology& topology) {
  for (const PortId exit : route) {
    const PortId id = PortOf(reach.devices.design(), PlaceOf(topology, exit));
    const unsigned mtu = reach.devices.port(id).info.Get(IB_PORT_NEIGHBOR_MTU_F);
    const double gbps = NominalGbps(reach.devices.RateOf(id));
    if (path.mtu == 0 || path.mtu > mtu) {
      return fmt::format("has the MTU code {}, but {} has {}", path.mtu, reach.NameOf(id), mtu);
    }
    if (GbpsOfRate(path.rate) == 0 || GbpsOfRate(path.rate) > gbps) {
      return fmt::format("has {} Gb/s, but {} has {}", GbpsOfRate(path.rate), reach.NameOf(id),
                         gbps);
    }
  }
  return "";
}

// Whether one answer of the SA can hold a port's paths to all LIDs.
bool PathsFitOneAnswer(const Topology& topology) {
  constexpr size_t kMostPaths = 6000;  // Of 64 bytes, within twice Linux's default socket buffer.
  size_t lids = 0;
  for (const Port& port : topology.ports()) lids += port.lid_count();
  return lids <= kMostPaths;
}

}  // namespace

Result CheckPathsFrom(PortId source, SaClient& sa, const Reach& reach, const Fabric& fabric) {
  const Topology& topology = fabric.topology;
  if (!PathsFitOneAnswer(topology)) return Skipped("the fabric has too many LIDs");
  const Topology& design = reach.devices.design();
  std::map<Lid, PathRecord> paths;
  for (const PathRecord& path : sa.PathsFrom(source)) paths[path.dlid] = path;

  const PortId from = topology.FindPort(design.port(source).guid);
  std::vector<Witness> witnesses;
  for (const PortId to : topology.hosts()) {
    if (to == from) continue;
    const Port& port = topology.port(to);
    const std::set<PKey> common = CommonPartitions(
        reach.devices.port(source).pkeys, reach.devices.port(design.FindPort(port.guid)).pkeys);
    for (unsigned offset = 0; offset < port.lid_count(); ++offset) {
      const Lid lid = port.lid + offset;
      const std::vector<PortId> route = RouteTo(lid, from, fabric);
      const auto path = paths.find(lid);
      std::string fault;
      if (path == paths.end()) {
        if (!common.empty() && !route.empty()) fault = "is missing";
      } else if (!common.contains(PartitionOf(path->second.pkey))) {
        fault =
            fmt::format("has the P_Key {:#06x}, in which the two cannot talk", path->second.pkey);
      } else if (path->second.destination != port.guid) {
        fault = fmt::format("has the GUID {}, not {}", path->second.destination, port.guid);
      } else {
        fault = FaultIn(path->second, route, reach, topology);
      }
      if (fault.empty()) continue;
      witnesses.push_back(Finding(fmt::format("the path from {} to {} {}", topology.PortName(from),
                                              topology.LidName(lid), fault),
                                  "path"));
    }
  }
  Result result = Judged(std::move(witnesses));
  result.summary = Count(result.violations, "wrong path record");
  return result;
}

std::optional<PathSls> ReadPathSls(SaClient& sa, const Reach& reach, const Topology& topology) {
  if (!PathsFitOneAnswer(topology)) return std::nullopt;
  PathSls sls(topology);
  sls.origin = "the SA";
  for (const PortId host : topology.hosts()) {
    for (const PathRecord& path :
         sa.PathsFrom(reach.devices.design().FindPort(topology.port(host).guid))) {
      sls.Add(host, path.dlid, 1U << path.sl);
    }
    for (const PortId other : topology.hosts()) {
      const Port& port = topology.port(other);
      for (unsigned offset = 0; other != host && offset < port.lid_count(); ++offset) {
        if (sls.Get(host, port.lid + offset) == 0) return std::nullopt;
      }
    }
  }
  return sls;
}

}  // namespace ibverify::scenarios
