#include "src/fabric/generate/failures.h"

#include <numeric>

#include "src/fabric/generate/random.h"
#include "src/fabric/input_error.h"

namespace ibverify {
namespace {

std::vector<uint32_t> Victims(std::vector<uint32_t> candidates, size_t count, uint64_t seed,
                              std::string_view what) {
  if (count > candidates.size()) {
    throw InputError(fmt::format("cannot fail {} of {} {}", count, candidates.size(), what));
  }
  return Random(seed).Sample(std::move(candidates), count);
}

}  // namespace

PortFacts FactsOf(const Topology& topology, PortId id) {
  const Port& port = topology.port(id);
  const Node& node = topology.node(port.node);
  const Port& address = topology.IsSwitch(port.node) ? topology.port(node.first_port) : port;
  return {.node = {node.guid, node.type, node.description, node.port_count},
          .number = port.number,
          .guid = port.guid,
          .lid = address.lid,
          .lmc = address.lmc_known ? std::optional(address.lmc) : std::nullopt,
          .rate = port.rate,
          .state = port.state};
}

std::vector<PortId> SwitchCables(const Topology& topology) {
  std::vector<PortId> ends;
  for (PortId id = 0; id < topology.switch_port_count(); ++id) {
    const PortId peer = topology.port(id).peer;
    if (id < peer && peer < topology.switch_port_count()) ends.push_back(id);
  }
  return ends;
}

Topology WithoutNodes(const Topology& topology, std::span<const NodeId> nodes) {
  std::vector<bool> gone(topology.nodes().size());
  for (const NodeId id : nodes) gone[id] = true;
  TopologyBuilder builder;
  for (PortId id = 0; id < topology.ports().size(); ++id) {
    const Port& port = topology.port(id);
    if (port.cabled() && !gone[port.node] && !gone[topology.Neighbour(id)]) {
      builder.AddCableEnd(FactsOf(topology, id), FactsOf(topology, port.peer));
    }
  }
  return builder.Build();
}

Topology FailCables(const Topology& topology, size_t count, uint64_t seed) {
  return topology.Unplugged(
      Victims(SwitchCables(topology), count, seed, "switch-to-switch cables"));
}

Topology FailSwitches(const Topology& topology, size_t count, uint64_t seed) {
  if (count == 0) return topology;
  std::vector<bool> has_host(topology.nodes().size());
  for (const PortId host : topology.hosts()) has_host[topology.Neighbour(host)] = true;
  std::vector<NodeId> all(topology.switch_count());
  std::iota(all.begin(), all.end(), 0);
  std::vector<NodeId> hostless = all;
  std::erase_if(hostless, [&](NodeId id) { return has_host[id]; });
  return WithoutNodes(topology, hostless.empty()
                                    ? Victims(all, count, seed, "switches")
                                    : Victims(hostless, count, seed, "switches without hosts"));
}

}  // namespace ibverify
