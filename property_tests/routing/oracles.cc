#include "property_tests/routing/oracles.h"

#include <algorithm>
#include <set>

#include "src/fabric/generate/random.h"
#include "src/fabric/route_walk.h"
#include "verify/check.h"

namespace ibverify {
namespace {

std::vector<uint32_t> DistancesTo(const Topology& topology, NodeId to) {
  std::vector<uint32_t> distances(topology.switch_count(), kNone);
  distances[to] = 0;
  std::vector<NodeId> queue{to};
  for (size_t i = 0; i < queue.size(); ++i) {
    for (const Port& port : topology.PortsOf(queue[i])) {
      const NodeId far = port.cabled() ? topology.port(port.peer).node : kNone;
      if (!topology.IsSwitch(far) || distances[far] != kNone) continue;
      distances[far] = distances[queue[i]] + 1;
      queue.push_back(far);
    }
  }
  return distances;
}

}  // namespace

Fabric Routed(const Topology& topology, const RouteOptions& options) {
  Routing routing = Route(topology, options);
  return {.topology = topology,
          .unicast = std::move(routing.tables),
          .ca_order = std::move(routing.ca_order)};
}

std::string Findings(const Fabric& fabric, Status from) {
  Evidence evidence;
  evidence.fabric = fabric;
  std::string text;
  for (const Result& result : Check(evidence)) {
    if (result.status == Status::kFail || result.status == from) {
      text += fmt::format("{}: {}\n", result.id, result.summary);
    }
  }
  return text;
}

uint32_t WorstShift(const Fabric& fabric) {
  return std::ranges::max(Shifts(fabric, fabric.ca_order), {}, &Round::congestion).congestion;
}

size_t NeedlessChanges(const Fabric& before, const Fabric& after) {
  const Topology& topology = after.topology;
  size_t count = 0;
  for (Lid lid{1}; lid <= topology.top_lid(); lid = lid + 1) {
    const PortId owner = topology.PortAt(lid);
    const NodeId node = topology.port(owner).node;
    const auto distances =
        DistancesTo(topology, topology.IsSwitch(node) ? node : topology.Neighbour(owner));
    for (NodeId at = 0; at < topology.switch_count(); ++at) {
      const PortNum was = before.unicast->Get(at, lid);
      if (was == after.unicast->Get(at, lid)) continue;
      const NodeId far = topology.Neighbour(topology.PortOf(at, was));
      count += distances[at] == 0 || (topology.IsSwitch(far) && distances[far] < distances[at]);
    }
  }
  return count;
}

std::vector<bool> HasUpDownPath(const routing::Tree& tree, NodeId to) {
  std::vector<bool> reached(tree.size());
  reached[to] = true;
  for (const bool upwards : {true, false}) {
    for (int round = 0; round < tree.level_count(); ++round) {
      for (NodeId at = 0; at < tree.size(); ++at) {
        for (const routing::PortGroup& group : upwards ? tree.up(at) : tree.down(at)) {
          if (reached[at]) reached[group.far] = true;
        }
      }
    }
  }
  return reached;
}

std::vector<PortId> LinksThatHostsUse(const Topology& topology, std::span<const PortNum> ports) {
  std::set<PortId> links;
  for (const PortId host : topology.hosts()) {
    for (NodeId at = topology.Neighbour(host); ports[at] != 0 && ports[at] != kNoRoute;) {
      const PortId link = topology.PortOf(at, ports[at]);
      if (!links.insert(link).second) break;
      at = topology.Neighbour(link);
    }
  }
  return {links.begin(), links.end()};
}

void Corrupt(Fabric& fabric, unsigned seed) {
  Random random(seed);
  for (NodeId at = 0; at < fabric.topology.switch_count(); ++at) {
    for (PortNum& entry : fabric.unicast->row(at)) {
      if (random.Below(20) == 0) entry = random.Below(fabric.topology.node(at).port_count + 2);
    }
  }
}

std::vector<Flow> FlowsOfShift(std::span<const PortId> slots, size_t shift) {
  std::vector<Flow> flows;
  for (size_t i = 0; i < slots.size(); ++i) {
    const Flow flow{slots[i], slots[(i + shift) % slots.size()]};
    if (flow.from != kNone && flow.to != kNone) flows.push_back(flow);
  }
  return flows;
}

Round WalkFlows(const Fabric& fabric, std::span<const Flow> flows) {
  const Topology& topology = fabric.topology;
  Round round{.flows = flows.size()};
  std::vector<uint32_t> loads(topology.ports().size());
  for (const Flow& flow : flows) {
    const Walk walk = WalkRoute(topology, *fabric.unicast, flow.from, topology.port(flow.to).lid);
    if (walk.fate != Fate::kDelivered) {
      ++round.lost;
      continue;
    }
    for (size_t i = 1; i + 1 < walk.exits.size(); ++i) ++loads[walk.exits[i]];
  }
  const auto busiest = std::ranges::max_element(loads);
  round.congestion = *busiest;
  if (*busiest > 0) round.link = busiest - loads.begin();
  return round;
}

}  // namespace ibverify
