// How findings point at ports.
#pragma once

#include <initializer_list>
#include <string>

#include "src/fabric/topology.h"
#include "verify/evidence/result.h"

namespace ibverify {

inline Place PlaceOf(const Topology& topology, PortId port) {
  return {topology.node(topology.port(port).node).guid, topology.port(port).number};
}

// A finding of some `kind` that these ports identify. kNone among them is left out.
inline Witness WitnessAt(const Topology& topology, std::string_view kind,
                         std::initializer_list<PortId> ports, std::string text) {
  Witness witness{.text = std::move(text), .key = std::string(kind)};
  for (const PortId port : ports) {
    if (port == kNone) continue;
    witness.key += " " + topology.PortKey(port);
    witness.places.push_back(PlaceOf(topology, port));
  }
  return witness;
}

// "leaf-0 port 9 - spine-1 port 1"
inline std::string CableName(const Topology& topology, PortId end) {
  return topology.PortName(end) + " - " + topology.PortName(topology.port(end).peer);
}

}  // namespace ibverify
