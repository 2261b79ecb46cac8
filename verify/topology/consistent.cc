// topology.consistent
#include <algorithm>
#include <map>
#include <utility>

#include "src/fabric/joined_sets.h"
#include "verify/evidence/witness.h"
#include "verify/topology/requirements.h"

namespace ibverify {
namespace {

Witness Describe(const CablingDefect& defect, const Topology& topology) {
  const std::string port = topology.PortName(defect.port);
  const std::string other = defect.other == kNone ? "" : topology.PortName(defect.other);
  const auto found = [&](std::string_view kind, std::string text) {
    return WitnessAt(topology, kind, {defect.port, defect.other}, std::move(text));
  };
  switch (defect.kind) {
    case CablingDefect::Kind::kOneSided:
      return found("one-sided",
                   fmt::format("{} leads to {}, which reports no cable to it", port, other));
    case CablingDefect::Kind::kCrossed: {
      const PortId taken = topology.port(defect.other).cabled() ? defect.other : defect.port;
      return found("crossed", fmt::format("{} is said to lead to {}, but {}", port, other,
                                          topology.port(taken).cabled()
                                              ? "there is a cable " + CableName(topology, taken)
                                              : "that is the same port"));
    }
    case CablingDefect::Kind::kDuplicateGuid:
      return found("guid", fmt::format("{} shares its GUID {} with another node", port,
                                       topology.node(topology.port(defect.port).node).guid));
    case CablingDefect::Kind::kWrongPeerLid:
      break;
  }
  return found("peer-lid", fmt::format("{} has lid {}, but {} sees another", port,
                                       topology.port(defect.port).lid, other));
}

// The planes of an XDR port are one port to the SM, and share its addresses.
bool ArePlanesOfOnePort(const Port& a, const Port& b) {
  return a.node == b.node && a.plane != b.plane && a.lid == b.lid;
}

void FindBadAddresses(const Topology& topology, std::vector<Witness>& faults) {
  std::vector<PortId> by_lid(Raw(topology.top_lid()) + (1U << kMaxLmc), kNone);
  for (PortId id = 0; id < topology.ports().size(); ++id) {
    const Port& port = topology.port(id);
    if (!topology.IsAddressable(id)) continue;
    const auto report = [&](std::string_view kind, PortId other, const std::string& what) {
      if (ArePlanesOfOnePort(topology.port(other), port)) return;
      faults.push_back(WitnessAt(topology, kind, {other, id},
                                 fmt::format("{} and {} both have {}", topology.PortName(other),
                                             topology.PortName(id), what)));
    };
    if (const PortId first = topology.FindPort(port.guid); first != id) {
      report("guid", first, fmt::format("GUID {}", port.guid));
    }
    bool reported = false;
    for (unsigned offset = 0; offset < port.lid_count(); ++offset) {
      PortId& owner = by_lid[Raw(port.lid + offset)];
      if (owner != kNone && !std::exchange(reported, true)) {
        report("lid", owner, fmt::format("lid {}", port.lid + offset));
      }
      owner = id;
    }
  }
}

void FindBadVirtualAddresses(const Topology& topology, std::vector<Witness>& faults) {
  for (const Node& node : topology.nodes()) {
    for (const VirtualPort& port : node.virtual_ports) {
      const PortId id = node.first_port + port.port;
      if (port.lid == kNoLid) continue;
      const PortId physical = topology.PortAt(port.lid);
      const PortId other = physical != kNone ? physical : topology.VirtualPortAt(port.lid);
      if (topology.port(other).node == topology.port(id).node) continue;
      faults.push_back(WitnessAt(
          topology, "virtual-lid", {other, id},
          fmt::format("{} and the virtual port {} of {} both have lid {}", topology.PortName(other),
                      port.guid, topology.PortName(id), port.lid)));
    }
  }
}

// A design has no LIDs at all.
std::vector<Witness> PortsWithoutLids(const Topology& topology) {
  std::vector<Witness> ports;
  for (PortId id = 0; id < topology.ports().size() && topology.top_lid() != kNoLid; ++id) {
    const Port& port = topology.port(id);
    if (!topology.IsAddressable(id) || port.lid != kNoLid) continue;
    const std::string cable =
        port.cabled() ? fmt::format(" (cabled to {})", topology.PortName(port.peer)) : "";
    ports.push_back(WitnessAt(topology, "no-lid", {id},
                              fmt::format("{}{} has no LID", topology.PortName(id), cable)));
  }
  return ports;
}

void FindSilentPeers(const Topology& topology, std::vector<Witness>& faults) {
  for (PortId id = 0; id < topology.switch_port_count(); ++id) {
    const Port& port = topology.port(id);
    if (port.number == 0 || port.cabled() || port.state <= PortState::kDown) continue;
    const auto is_explained = [&](const CablingDefect& defect) { return defect.port == id; };
    if (std::ranges::any_of(topology.defects(), is_explained)) continue;
    faults.push_back(WitnessAt(topology, "silent", {id},
                               fmt::format("the link at {} is {}, but its far end does not answer",
                                           topology.PortName(id), Name(port.state))));
  }
}

// Packets cross switches but not adapters, so an adapter's ports do not join two parts. Each plane
// is a fabric of its own.
void FindIslands(const Topology& topology, std::vector<Witness>& faults) {
  JoinedSets parts(topology.ports().size());
  const auto stand_in = [&](PortId id) {
    const NodeId node = topology.port(id).node;
    return topology.IsSwitch(node) ? topology.PortOf(node, 0) : id;
  };
  for (PortId id = 0; id < topology.ports().size(); ++id) {
    const PortId peer = topology.port(id).peer;
    if (peer == kNone || peer < id) continue;
    const bool between_planes =
        topology.JoinsPlanes(id) && topology.port(id).plane != 0 && topology.port(peer).plane != 0;
    if (!between_planes || !topology.IsSwitch(topology.port(peer).node))
      parts.Join(stand_in(id), stand_in(peer));
  }
  struct Island {
    PortId first;
    uint64_t switches = 0;
    uint64_t end_ports = 0;
  };
  std::vector<Island> islands;
  std::map<size_t, size_t> index;
  for (PortId id = 0; id < topology.ports().size(); ++id) {
    const bool on_switch = id < topology.switch_port_count();
    if (stand_in(id) != id || (!on_switch && !topology.port(id).cabled())) continue;
    const auto [found, is_new] = index.try_emplace(parts.Find(id), islands.size());
    if (is_new) islands.push_back({id});
    ++(on_switch ? islands[found->second].switches : islands[found->second].end_ports);
  }
  const auto size = [](const Island& island) { return island.switches + island.end_ports; };
  const auto plane = [&](const Island& island) {
    return std::max<uint8_t>(topology.port(island.first).plane, 1);
  };
  std::map<uint8_t, const Island*> largest;
  for (const Island& island : islands) {
    const Island*& known = largest[plane(island)];
    if (known == nullptr || size(island) > size(*known)) known = &island;
  }
  for (const Island& island : islands) {
    if (&island == largest[plane(island)]) continue;
    faults.push_back(WitnessAt(
        topology, "island", {island.first},
        fmt::format("no cable joins the rest of the fabric to {} and its part ({}, {})",
                    topology.PortName(island.first), Count(island.switches, "switch", "switches"),
                    Count(island.end_ports, "end port"))));
  }
}

}  // namespace

Result CheckConsistent(const Subject& subject) {
  const Topology& topology = subject.evidence.fabric->topology;
  std::vector<Witness> faults;
  for (const CablingDefect& defect : topology.defects()) {
    faults.push_back(Describe(defect, topology));
  }
  FindBadAddresses(topology, faults);
  FindBadVirtualAddresses(topology, faults);
  FindSilentPeers(topology, faults);
  FindIslands(topology, faults);
  if (!faults.empty()) {
    Result result = Judged(std::move(faults));
    result.summary = Count(result.violations, "fault") + " in the topology";
    return result;
  }
  Result result = Judged(PortsWithoutLids(topology), Status::kWarn);
  result.summary = "cables agree, addresses are unique, all is connected";
  if (topology.plane_count() != 0) {
    result.summary += fmt::format(", on each of {}", Count(topology.plane_count(), "plane"));
    result.metrics = {{"planes", static_cast<double>(topology.plane_count())}};
  }
  if (result.violations != 0) {
    result.summary +=
        fmt::format("; but the SM has given no LID to {}", Count(result.violations, "port"));
  }
  return result;
}

}  // namespace ibverify
