#include <fmt/core.h>

#include "src/fabric/node_names.h"
#include "verify/health/requirements.h"

namespace ibverify {
namespace {

// Without a topology, the name that the tool which read the counters printed.
std::string DescriptionOf(const Evidence& evidence, Guid guid) {
  for (const OrderedReading& each : evidence.Find<Health>()->readings) {
    const auto found = each.reading.descriptions.find(guid);
    if (found != each.reading.descriptions.end()) return ShortName(found->second);
  }
  return "";
}

}  // namespace

Witness WitnessAtPort(const Evidence& evidence, const CountedPort& port) {
  const bool by_lid = port.lid != kNoLid;
  const std::string address =
      by_lid ? fmt::format("lid {}", port.lid) : fmt::format("{}", port.guid);
  const std::string name = DescriptionOf(evidence, port.guid);
  Witness witness{.text = name.empty() ? fmt::format("{} port {}", address, port.number)
                                       : fmt::format("{} port {} ({})", name, port.number, address),
                  .key = fmt::format("{}/{}", address, port.number)};
  if (!evidence.fabric) return witness;
  const Topology& topology = evidence.fabric->topology;
  const PortId addressed = by_lid ? topology.PortAt(port.lid) : topology.FindPort(port.guid);
  const NodeId node =
      addressed != kNone ? topology.port(addressed).node : topology.FindNode(port.guid);
  const PortId id = node == kNone ? kNone : topology.PortOf(node, port.number);
  if (id == kNone) return witness;
  witness.text = topology.PortName(id);
  if (topology.port(id).cabled()) {
    witness.text += fmt::format(" (cabled to {})", topology.PortName(topology.port(id).peer));
  }
  if (addressed != kNone)
    witness.key = fmt::format("{}/{}", topology.port(addressed).guid, port.number);
  witness.places = {{topology.node(node).guid, port.number}};
  return witness;
}

std::string NameOfPlace(const Evidence& evidence, Place place) {
  const NodeId node = evidence.fabric ? evidence.fabric->topology.FindNode(place.node) : kNone;
  if (node == kNone) {
    return place.port == 0 ? fmt::format("{}", place.node)
                           : fmt::format("{} port {}", place.node, place.port);
  }
  const Topology& topology = evidence.fabric->topology;
  const PortId port = topology.PortOf(node, place.port);
  return port != kNone ? topology.PortName(port)
                       : fmt::format("{} port {}", topology.NodeName(node), place.port);
}

}  // namespace ibverify
