#include "src/fabric/generate/damage.h"

#include <algorithm>
#include <cmath>

#include "src/fabric/generate/failures.h"
#include "src/fabric/generate/random.h"
#include "src/fabric/input_error.h"

namespace ibverify {
namespace {

NodeId NodeNamed(const Topology& topology, std::string_view name) {
  const auto found = std::ranges::find(topology.nodes(), name, &Node::description);
  if (found == topology.nodes().end()) throw InputError(fmt::format("no node is named {}", name));
  return found - topology.nodes().begin();
}

PortId EndOf(const Topology& topology, const Damage::Cable& cable) {
  const PortId port = topology.PortOf(NodeNamed(topology, cable.node), cable.port);
  if (port == kNone || !topology.port(port).cabled()) {
    throw InputError(fmt::format("{} has no cable on port {}", cable.node, cable.port));
  }
  return port;
}

size_t CountOf(const Damage::Cables& cables, size_t all) {
  const auto* percent = std::get_if<Damage::Percent>(&cables);
  return percent != nullptr ? std::llround(percent->value * all / 100) : std::get<size_t>(cables);
}

Topology Narrowed(Topology topology, const Damage& damage) {
  const std::vector<PortId> cables = SwitchCables(topology);
  const size_t halved = CountOf(damage.half_rate_cables, cables.size());
  const size_t count = halved + CountOf(damage.quarter_rate_cables, cables.size());
  if (count == 0) return topology;
  if (count > cables.size() || count < halved) {
    throw InputError(
        fmt::format("cannot slow down more than the {} switch-to-switch cables", cables.size()));
  }
  return topology.Edited([&](std::span<Node>, std::span<Port> ports) {
    for (size_t done = 0; const PortId end : Random(damage.seed).Sample(cables, count)) {
      const unsigned divisor = done++ < halved ? 2 : 4;
      for (const PortId id : {end, ports[end].peer}) ports[id].rate.lanes /= divisor;
    }
  });
}

}  // namespace

Topology Damaged(Topology topology, const Damage& damage) {
  std::vector<PortId> cut;
  for (const Damage::Cable& cable : damage.cut) cut.push_back(EndOf(topology, cable));
  std::vector<NodeId> removed;
  for (const std::string& name : damage.removed) removed.push_back(NodeNamed(topology, name));
  if (!cut.empty() || !removed.empty()) topology = WithoutNodes(topology.Unplugged(cut), removed);
  topology = FailSwitches(topology, damage.failed_switches, damage.seed);
  if (const size_t count = CountOf(damage.failed_cables, SwitchCables(topology).size())) {
    topology = WithoutNodes(FailCables(topology, count, damage.seed), {});
  }
  return Narrowed(std::move(topology), damage);
}

}  // namespace ibverify
