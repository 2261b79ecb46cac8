#include "property_tests/resilience/any_fabric.h"

#include <deque>

#include "src/draw/draw.h"
#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/wiring.h"

namespace ibverify {
namespace {

template <class T>
T AnyOf(const std::vector<T>& values) {
  return values[Draw(0, values.size() - 1)];
}

std::vector<PortId> CabledSwitchPorts(const Topology& topology) {
  std::vector<PortId> ports;
  for (PortId id = 0; id < topology.switch_port_count(); ++id) {
    if (topology.port(id).cabled()) ports.push_back(id);
  }
  return ports;
}

Topology AnyCabling() {
  Wiring wiring;
  std::vector<Wiring::Handle> all;
  std::vector<Wiring::Handle> below;
  for (unsigned layer = 0, layers = Draw(1, 4); layer < layers; ++layer) {
    std::vector<Wiring::Handle> here(Draw(layer == 0 ? 2 : 1, layer == 0 ? 6 : 4));
    for (Wiring::Handle& added : here) {
      all.push_back(added = wiring.AddSwitch("S" + std::to_string(all.size())));
      const unsigned hosts = layer == 0 ? Draw(1, 3) : Draw(0, 7) / 7;
      for (unsigned i = 0; i < hosts; ++i) wiring.Connect(added, wiring.AddHost());
      if (layer > 0) wiring.Connect(added, AnyOf(below));
    }
    for (const Wiring::Handle child : below) {
      for (unsigned i = Draw(0, 2); i > 0; --i) wiring.Connect(child, AnyOf(here));
    }
    below = here;
  }
  for (unsigned i = Draw(0, 1) * Draw(0, 6); i > 0; --i) wiring.Connect(AnyOf(all), AnyOf(all));
  const Topology topology = AssignLids(wiring.Build(), Draw(0, 1));
  return topology.Edited([&](std::span<Node>, std::span<Port> ports) {
    for (const PortId id : CabledSwitchPorts(topology)) {
      const unsigned fault = Draw(0, 39);
      if (fault == 39) ports[id].state = PortState::kInit;
      if (fault < 4) ports[id].rate.lanes = ports[ports[id].peer].rate.lanes = 1;
    }
  });
}

// By switch, the ports that lead one link nearer to a host.
std::vector<std::vector<PortNum>> NearerPorts(const Topology& topology, PortId host) {
  std::vector<std::vector<PortNum>> nearer(topology.switch_count());
  std::vector<uint32_t> distance(topology.switch_count(), kNone);
  const Port& last = topology.port(topology.port(host).peer);
  nearer[last.node] = {last.number};
  distance[last.node] = 0;
  for (std::deque<NodeId> pending{last.node}; !pending.empty(); pending.pop_front()) {
    for (const Port& port : topology.PortsOf(pending.front())) {
      if (!port.cabled() || !topology.IsSwitch(topology.port(port.peer).node)) continue;
      const Port& far = topology.port(port.peer);
      if (distance[far.node] == kNone) {
        distance[far.node] = distance[port.node] + 1;
        pending.push_back(far.node);
      }
      if (distance[far.node] == distance[port.node] + 1) nearer[far.node].push_back(far.number);
    }
  }
  return nearer;
}

void AddRoutes(Fabric& fabric, bool adaptive) {
  const Topology& topology = fabric.topology;
  fabric.unicast.emplace(topology.switch_count(), topology.top_lid());
  if (adaptive) fabric.groups.resize(topology.switch_count());
  for (AdaptiveGroups& groups : fabric.groups) {
    groups.by_lid.assign(Raw(topology.top_lid()) + 1U, kNoGroup);
  }
  for (const PortId host : topology.hosts()) {
    const std::vector<std::vector<PortNum>> nearer = NearerPorts(topology, host);
    const GroupNum group = topology.Neighbour(host);
    for (NodeId at = 0; at < topology.switch_count(); ++at) {
      if (nearer[at].empty()) continue;
      PortNumSet ports;
      for (const PortNum port : nearer[at]) ports.Add(port);
      for (unsigned offset = 0; offset < topology.port(host).lid_count(); ++offset) {
        const Lid lid = topology.port(host).lid + offset;
        fabric.unicast->Set(at, lid, nearer[at][Raw(lid) % nearer[at].size()]);
        if (!adaptive || at == group) continue;
        fabric.groups[at].Define(group, ports);
        fabric.groups[at].by_lid[Raw(lid)] = group;
      }
    }
  }
}

void Corrupt(Fabric& fabric) {
  const Topology& topology = fabric.topology;
  const Port& port = topology.port(AnyOf(CabledSwitchPorts(topology)));
  const Lid lid = topology.port(topology.hosts()[Draw(0, topology.hosts().size() - 1)]).lid;
  const GroupNum group = fabric.groups.empty() ? kNoGroup : fabric.groups[port.node].GroupOf(lid);
  if (group == kNoGroup || DrawFlag()) {
    fabric.unicast->Set(port.node, lid, Draw(0, 5) == 5 ? kNoRoute : port.number);
    return;
  }
  PortNumSet ports = fabric.groups[port.node].Ports(group);
  ports.Add(port.number);
  fabric.groups[port.node].Define(group, ports);
}

}  // namespace

Fabric AnyRoutedFabric() {
  Fabric fabric{.topology = AnyCabling()};
  AddRoutes(fabric, /*adaptive=*/DrawFlag());
  for (unsigned i = Draw(0, 1) * Draw(0, 20); i > 0; --i) Corrupt(fabric);
  return fabric;
}

Loss AnyLoss(const Topology& topology) {
  Loss loss;
  for (unsigned i = Draw(0, 2); i > 0; --i) {
    loss.switches.push_back(Draw(0, topology.switch_count() - 1));
  }
  for (unsigned i = Draw(0, 3); i > 0; --i) {
    loss.cables.push_back(AnyOf(CabledSwitchPorts(topology)));
  }
  return loss;
}

}  // namespace ibverify
