#include "hw_tests/scenarios/scenario.h"

namespace ibverify::scenarios {

PortId PortOf(const Topology& fabric, Place place) {
  const NodeId node = fabric.FindNode(place.node);
  return node == kNone ? kNone : fabric.PortOf(node, place.port);
}

Place PlaceOf(const Topology& fabric, PortId id) {
  return {fabric.node(fabric.port(id).node).guid, fabric.port(id).number};
}

}  // namespace ibverify::scenarios
