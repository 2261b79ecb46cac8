#include "src/multicast/multicast_manager.h"

#include <algorithm>

namespace ibverify {
namespace {

std::vector<SwitchLimits> LimitsOf(const Topology& topology,
                                   const std::vector<unsigned>& capacities) {
  std::vector<SwitchLimits> limits;
  for (NodeId at = 0; at < topology.switch_count(); ++at) {
    limits.push_back(
        {topology.node(at).port_count, capacities.empty() ? kMlidCount : capacities.at(at)});
  }
  return limits;
}

PortId DefaultSm(const Topology& topology) {
  return topology.hosts().empty() ? 0 : topology.hosts().front();
}

}  // namespace

MulticastManager::MulticastManager(const Topology& topology, const UnicastTables& unicast,
                                   const Options& options)
    : sm_(options.sm != kNone ? options.sm : DefaultSm(topology)),
      distributor_(LimitsOf(topology, options.mlid_capacities), options.distribution),
      trees_(topology, unicast,
             [this](Mlid mlid, MftBit bit, bool set) { distributor_.Set(mlid, bit, set); }),
      groups_(
          {options.mlid_capacities.empty() ? kMlidCount : std::ranges::min(options.mlid_capacities),
           options.consolidate},
          [this](Mlid mlid, const Member& member, int change) {
            trees_.Update(mlid, member, change);
          }) {
  FindRoutes();
}

void MulticastManager::Recable(const Topology& topology, const UnicastTables& unicast) {
  const Topology& earlier = trees_.topology();
  std::set<NodeId> recabled;
  for (PortId id = 0; id < topology.switch_port_count(); ++id) {
    const bool as_before =
        earlier.CarriesData(id) && earlier.port(id).peer == topology.port(id).peer;
    if (topology.CarriesData(id) && !as_before) recabled.insert(topology.port(id).node);
  }
  trees_.Replan(topology, unicast);
  for (const NodeId at : recabled) distributor_.Reset(at);
  FindRoutes();
}

// Breadth-first over any cable: SMPs need no Active link.
void MulticastManager::FindRoutes() {
  const Topology& topology = trees_.topology();
  if (topology.switch_count() == 0) return;
  std::vector<std::optional<std::vector<PortNum>>> routes(topology.switch_count());
  std::vector<NodeId> reached;
  const auto cross = [&](PortId exit, std::vector<PortNum> route) {
    const NodeId next = topology.Neighbour(exit);
    if (!topology.IsSwitch(next) || routes[next]) return;
    route.push_back(topology.port(exit).number);
    routes[next] = std::move(route);
    reached.push_back(next);
  };
  if (const NodeId home = topology.port(sm_).node; topology.IsSwitch(home)) {
    routes[home].emplace();
    reached.push_back(home);
  } else {
    cross(sm_, {});
  }
  for (size_t next = 0; next < reached.size(); ++next) {
    const NodeId at = reached[next];
    for (const Port& port : topology.PortsOf(at))
      cross(topology.PortOf(at, port.number), *routes[at]);
  }
  for (NodeId at = 0; at < routes.size(); ++at) distributor_.SetRoute(at, std::move(routes[at]));
}

}  // namespace ibverify
