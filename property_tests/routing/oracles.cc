#include "property_tests/routing/oracles.h"

#include <algorithm>
#include <map>
#include <set>

#include "property_tests/routing/route_walk.h"
#include "src/fabric/generate/random.h"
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

bool Arrives(const Topology& topology, const UnicastTables& tables, NodeId from, Lid lid) {
  return WalkRoute(topology, tables, topology.PortOf(from, 0), lid).fate == Fate::kDelivered;
}

// The links to other switches by which a switch may forward to a LID.
std::set<PortId> LinksOnwards(const Fabric& fabric, NodeId at, Lid lid) {
  PortNumSet ports;
  if (!fabric.groups.empty()) ports = fabric.groups[at].Ports(fabric.groups[at].GroupOf(lid));
  ports.Add(fabric.unicast->Get(at, lid));
  std::set<PortId> links;
  ports.ForEach([&](PortNum number) {
    const PortId link = fabric.topology.PortOf(at, number);
    if (link != kNone && fabric.topology.IsSwitch(fabric.topology.Neighbour(link)))
      links.insert(link);
  });
  return links;
}

}  // namespace

Fabric Routed(const Topology& topology, const RouteOptions& options) {
  Routing routing = Route(topology, options);
  return {.topology = topology,
          .unicast = std::move(routing.tables),
          .ca_order = std::move(routing.ca_order),
          .groups = std::move(routing.groups)};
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
  const routing::Tree tree(topology);
  size_t count = 0;
  for (Lid lid{1}; lid <= topology.top_lid(); lid = lid + 1) {
    const NodeId to = tree.SwitchOf(topology.PortAt(lid));
    const std::vector<uint32_t> distances = DistancesTo(topology, to);
    const std::vector<bool> up_down = HasUpDownPath(tree, to);
    for (NodeId at = 0; at < topology.switch_count(); ++at) {
      const PortNum was = before.unicast->Get(at, lid);
      if (was == after.unicast->Get(at, lid)) continue;
      const NodeId far = topology.Neighbour(topology.PortOf(at, was));
      if (!up_down[at]) {
        count += Arrives(topology, *before.unicast, at, lid);
      } else if (at == to || (topology.IsSwitch(far) && distances[far] < distances[at])) {
        count += at == to || up_down[far];
      }
    }
  }
  return count;
}

bool AnyRoutesFormACycle(const Fabric& fabric) {
  const Topology& topology = fabric.topology;
  std::map<PortId, std::set<PortId>> waits_for;
  for (Lid lid{1}; lid <= topology.top_lid(); lid = lid + 1) {
    for (NodeId at = 0; at < topology.switch_count(); ++at) {
      for (const PortId held : LinksOnwards(fabric, at, lid)) {
        waits_for[held].merge(LinksOnwards(fabric, topology.Neighbour(held), lid));
      }
    }
  }
  // Takes away the links that wait for none that is left.
  for (size_t before = 0; before != waits_for.size();) {
    before = waits_for.size();
    for (auto link = waits_for.begin(); link != waits_for.end();) {
      const bool waits =
          std::ranges::any_of(link->second, [&](PortId next) { return waits_for.contains(next); });
      link = waits ? std::next(link) : waits_for.erase(link);
    }
  }
  return !waits_for.empty();
}

size_t MissingRoutes(const Fabric& fabric) {
  size_t count = 0;
  for (Lid lid{1}; lid <= fabric.topology.top_lid(); lid = lid + 1) {
    if (fabric.topology.PortAt(lid) == kNone) continue;
    for (NodeId at = 0; at < fabric.topology.switch_count(); ++at) {
      count += !Arrives(fabric.topology, *fabric.unicast, at, lid);
    }
  }
  return count;
}

double BusiestByRateOverBound(const Fabric& fabric) {
  const Topology& topology = fabric.topology;
  const routing::Tree tree(topology);
  const auto gbps = [&](PortId link) { return DataGbps(topology.RateOf(link)); };
  std::vector<double> loads(topology.switch_port_count());
  for (NodeId from = 0; from < tree.size(); ++from) {
    const double hosts = tree.hosts(from).size();
    for (const PortId host : hosts > 0 ? topology.hosts() : std::span<const PortId>()) {
      for (NodeId at = from; at != tree.SwitchOf(host);) {
        const PortId link = topology.PortOf(at, fabric.unicast->Get(at, topology.port(host).lid));
        loads[link] += hosts / gbps(link);
        at = topology.Neighbour(link);
      }
    }
  }
  std::map<std::pair<int, NodeId>, std::pair<double, double>> hosts_and_gbps;
  for (NodeId at = 0; at < tree.size(); ++at) {
    for (int level = tree.level(at); level < tree.level_count(); ++level) {
      hosts_and_gbps[{level, tree.Block(level, at)}].first += tree.hosts(at).size();
    }
    for (const routing::PortGroup& group : tree.up(at)) {
      for (const PortId link : group.ports) {
        hosts_and_gbps[{tree.level(at), tree.Block(tree.level(at), at)}].second += gbps(link);
      }
    }
  }
  double bound = 0;
  for (const auto& [block, figures] : hosts_and_gbps) {
    const auto [inside, uplink_gbps] = figures;
    if (uplink_gbps == 0) continue;
    bound = std::max(bound, inside * (topology.hosts().size() - inside) / uplink_gbps);
  }
  return std::ranges::max(loads) / bound;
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
