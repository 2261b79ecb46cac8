#include "verify/forwarding/virtual_lanes.h"

namespace ibverify {
namespace {

constexpr uint64_t kLowBitOfEachNibble = 0x1111111111111111;

SlMask SlsOfNibbles(uint64_t low_bits) {
  SlMask sls = 0;
  for (; low_bits != 0; low_bits &= low_bits - 1) sls |= 1U << std::countr_zero(low_bits) / 4;
  return sls;
}

uint64_t FullNibbles(uint64_t nibbles) {
  const uint64_t pairs = nibbles & nibbles >> 2;
  return pairs & pairs >> 1 & kLowBitOfEachNibble;
}

uint64_t NonZeroNibbles(uint64_t nibbles) { return FullNibbles(~nibbles) ^ kLowBitOfEachNibble; }

// Calls `visit(exit, map)` for every pair of the switch's cabled ports.
template <class Visit>
void ForEachMap(const Fabric& fabric, NodeId at, Visit visit) {
  const Topology& topology = fabric.topology;
  for (const Port& output : topology.PortsOf(at)) {
    if (!output.cabled()) continue;
    const PortId exit = topology.PortOf(at, output.number);
    for (const Port& input : topology.PortsOf(at)) {
      if (input.cabled()) visit(exit, VlMapAt(fabric, input.number, exit));
    }
  }
}

}  // namespace

SlMask DroppedBy(VlMap map) { return SlsOfNibbles(FullNibbles(map.nibbles)); }

std::vector<SlMask> SlsThatDependOnArrival(const Fabric& fabric) {
  const Topology& topology = fabric.topology;
  std::vector<SlMask> by_switch(topology.switch_count(), DroppedBy(VlMap()));
  for (NodeId at = 0; fabric.sl2vl && at < topology.switch_count(); ++at) {
    uint64_t dropped = 0;
    uint64_t in_any = 0;
    uint64_t in_all = UINT64_MAX;
    ForEachMap(fabric, at, [&](PortId exit, VlMap map) {
      dropped |= FullNibbles(map.nibbles);
      if (!fabric.path_sls || !topology.IsSwitch(topology.Neighbour(exit))) return;
      in_any |= map.nibbles;
      in_all &= map.nibbles;
    });
    by_switch[at] = SlsOfNibbles(dropped | NonZeroNibbles(in_any & ~in_all));
  }
  return by_switch;
}

SlMask SlsDroppedAnywhere(const Fabric& fabric) {
  if (!fabric.sl2vl) return DroppedBy(VlMap());
  const Topology& topology = fabric.topology;
  uint64_t dropped = 0;
  for (NodeId at = 0; at < topology.switch_count(); ++at) {
    ForEachMap(fabric, at, [&](PortId, VlMap map) { dropped |= FullNibbles(map.nibbles); });
  }
  for (PortId port = topology.switch_port_count(); port < topology.ports().size(); ++port) {
    if (topology.port(port).cabled()) dropped |= FullNibbles(VlMapAt(fabric, 0, port).nibbles);
  }
  return SlsOfNibbles(dropped);
}

}  // namespace ibverify
