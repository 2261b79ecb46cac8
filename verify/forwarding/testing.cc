#include "verify/forwarding/testing.h"

#include <deque>

#include "src/fabric/generate/failures.h"

namespace ibverify {
namespace {

// By switch, the ports that lead one link nearer to `home`.
std::vector<PortNumSet> NearerPorts(const Topology& topology, NodeId home) {
  std::vector<PortNumSet> nearer(topology.switch_count());
  std::vector<uint32_t> distance(topology.switch_count(), kNone);
  distance[home] = 0;
  for (std::deque<NodeId> pending{home}; !pending.empty(); pending.pop_front()) {
    for (const Port& port : topology.PortsOf(pending.front())) {
      if (!port.cabled()) continue;
      const Port& far = topology.port(port.peer);
      if (!topology.IsSwitch(far.node) || far.plane != port.plane) continue;
      if (distance[far.node] == kNone) pending.push_back(far.node);
      distance[far.node] = std::min(distance[far.node], distance[port.node] + 1);
      if (distance[far.node] > distance[port.node]) nearer[far.node].Add(far.number);
    }
  }
  return nearer;
}

void SetGroupOf(Lid lid, GroupNum group, const PortNumSet& ports, AdaptiveGroups& groups) {
  groups.Define(group, ports);
  if (groups.by_lid.size() <= Raw(lid)) groups.by_lid.resize(Raw(lid) + 1U, kNoGroup);
  groups.by_lid[Raw(lid)] = group;
}

Fabric Route(const Topology& topology, bool adaptive) {
  Fabric fabric{topology, UnicastTables(topology.switch_count(), topology.top_lid())};
  if (adaptive) fabric.groups.resize(topology.switch_count());
  for (NodeId home = 0; home < topology.switch_count(); ++home) {
    const std::vector<PortNumSet> nearer = NearerPorts(topology, home);
    for (const Port& last : topology.PortsOf(home)) {
      const Port& owner = last.cabled() ? topology.port(last.peer) : last;
      for (unsigned offset = 0; offset < owner.lid_count(); ++offset) {
        const Lid lid = owner.lid + offset;
        fabric.unicast->Set(home, lid, last.number);
        for (NodeId at = 0; at < nearer.size(); ++at) {
          nearer[at].ForEach([&](PortNum port) {
            fabric.unicast->Set(at, lid, std::min(port, fabric.unicast->Get(at, lid)));
          });
          if (adaptive && last.cabled() && !nearer[at].empty()) {
            SetGroupOf(lid, home, nearer[at], fabric.groups[at]);
          }
        }
      }
    }
  }
  return fabric;
}

}  // namespace

Fabric Routed(const Topology& topology) { return Route(topology, /*adaptive=*/false); }
Fabric RoutedAdaptively(const Topology& topology) { return Route(topology, /*adaptive=*/true); }

void SetGroup(Fabric& fabric, NodeId at, Lid lid, std::initializer_list<PortNum> ports) {
  fabric.groups.resize(fabric.topology.switch_count());
  PortNumSet set;
  for (const PortNum port : ports) set.Add(port);
  SetGroupOf(lid, fabric.groups[at].group_limit(), set, fabric.groups[at]);
}

void SetPathSls(Fabric& fabric, SlMask sls) {
  const std::vector<SlMask> row(Raw(fabric.topology.top_lid()) + 1U, sls);
  fabric.path_sls.emplace(fabric.topology);
  for (const PortId host : fabric.topology.hosts()) fabric.path_sls->Add(host, row);
}

Topology Doubled(const Topology& topology) {
  constexpr uint64_t kGuidsPerPlane = 0x10000;
  TopologyBuilder builder;
  std::deque<std::string> names;
  const auto on_plane = [&](PortId id, uint8_t plane) {
    PortFacts facts = FactsOf(topology, id);
    facts.plane = plane;
    if (facts.node.type != NodeType::kSwitch) {
      facts.number = plane;
    } else if (plane == 2) {
      facts.guid = facts.node.guid = Guid{Raw(facts.node.guid) + kGuidsPerPlane};
      facts.node.description = names.emplace_back(std::string(facts.node.description) + "'");
      facts.lid = facts.lid + Raw(topology.top_lid());
    }
    return facts;
  };
  for (PortId id = 0; id < topology.ports().size(); ++id) {
    if (!topology.port(id).cabled()) continue;
    for (const uint8_t plane : {1, 2}) {
      builder.AddCableEnd(on_plane(id, plane), on_plane(topology.port(id).peer, plane));
    }
  }
  return builder.Build();
}

}  // namespace ibverify
