#include "src/fabric/planes.h"

#include <algorithm>
#include <array>

#include "src/fabric/node_names.h"

namespace ibverify {
namespace {

constexpr uint8_t kMaxPlanes = 8;

// Two ports of an older adapter with one LID are a fault, so the speed must be
// one that has planes. Tools older than XDR report it as NDR.
bool ArePlanesOfOnePort(const Topology& topology, PortId first, PortId second) {
  const Port& a = topology.port(first);
  const Port& b = topology.port(second);
  if (!a.cabled() || !b.cabled() || a.lid != b.lid) return false;
  if (topology.Neighbour(first) == topology.Neighbour(second)) return false;
  const Speed speed = std::max(topology.RateOf(first).speed, topology.RateOf(second).speed);
  if (a.guid == b.guid) return speed >= Speed::kNdr;
  return a.lid != kNoLid && speed >= Speed::kXdr;
}

bool InOneChassis(const Node& a, const Node& b) {
  if (a.system_guid != Guid{} && a.system_guid == b.system_guid) return true;
  const SwitchName name = SplitSwitchName(a.description);
  return !name.chip.empty() && name.chassis == SplitSwitchName(b.description).chassis;
}

// Returns whether any adapter has planes.
bool NumberAdapterPlanes(const Topology& topology, std::vector<uint8_t>& planes) {
  bool found = false;
  for (NodeId id = topology.switch_count(); id < topology.nodes().size(); ++id) {
    const Node& node = topology.node(id);
    for (unsigned number = 1; number <= node.port_count; ++number) {
      const PortId port = node.first_port + number;
      planes[port] = topology.port(port).plane;
      const unsigned last = std::min<unsigned>(node.port_count, kMaxPlanes);
      for (unsigned other = 1; other <= last && number <= last && planes[port] == 0; ++other) {
        if (ArePlanesOfOnePort(topology, port, node.first_port + other)) planes[port] = number;
      }
      found |= planes[port] != 0;
    }
  }
  return found;
}

uint8_t PlaneOfSwitch(const Topology& topology, NodeId id, const std::vector<uint8_t>& planes) {
  std::array<unsigned, UINT8_MAX + 1> votes{};
  for (const Port& port : topology.PortsOf(id)) {
    if (port.plane != 0) return port.plane;
    if (port.cabled() && planes[port.peer] != 0) ++votes[planes[port.peer]];
  }
  return std::ranges::max_element(votes) - votes.begin();
}

}  // namespace

std::vector<uint8_t> FindPlanes(const Topology& topology) {
  std::vector<uint8_t> planes(topology.ports().size());
  if (!NumberAdapterPlanes(topology, planes)) return {};

  std::vector<uint8_t> of_switch(topology.switch_count());
  std::vector<NodeId> reached;
  for (NodeId id = 0; id < topology.switch_count(); ++id) {
    of_switch[id] = PlaneOfSwitch(topology, id, planes);
    if (of_switch[id] != 0) reached.push_back(id);
  }
  for (size_t next = 0; next < reached.size(); ++next) {
    const NodeId at = reached[next];
    for (const Port& port : topology.PortsOf(at)) {
      const NodeId far = port.cabled() ? topology.port(port.peer).node : kNone;
      if (!topology.IsSwitch(far) || of_switch[far] != 0) continue;
      if (InOneChassis(topology.node(at), topology.node(far))) continue;
      of_switch[far] = of_switch[at];
      reached.push_back(far);
    }
  }
  for (PortId id = 0; id < planes.size(); ++id) {
    const NodeId owner = topology.port(id).node;
    const NodeId at = topology.IsSwitch(owner) ? owner : topology.Neighbour(id);
    if (planes[id] == 0 && topology.IsSwitch(at)) planes[id] = of_switch[at];
  }
  return planes;
}

}  // namespace ibverify
