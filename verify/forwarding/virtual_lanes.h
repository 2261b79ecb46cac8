// The rules for service levels and virtual lanes.
#pragma once

#include <bit>

#include "src/fabric/fabric.h"

namespace ibverify {

inline constexpr SlMask kAllSls = 0xFFFF;

// Calls `visit(unsigned)` for each SL, or VL, of a mask.
template <class Visit>
void ForEachBit(unsigned bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) visit(static_cast<unsigned>(std::countr_zero(bits)));
}

// The table for a packet that came in by port `input` and leaves by `exit`. `input` is 0 at the
// source. SL n is VL n without SL2VL tables, and a port whose table is not given drops nothing.
inline VlMap VlMapAt(const Fabric& fabric, PortNum input, PortId exit) {
  return fabric.sl2vl ? fabric.sl2vl->Get(input, exit).value_or(VlMap{0}) : VlMap();
}

// The same for a packet that left the node before by port `previous`.
inline VlMap VlMapAfter(const Fabric& fabric, PortId previous, PortId exit) {
  const Topology& topology = fabric.topology;
  return VlMapAt(fabric, topology.port(topology.port(previous).peer).number, exit);
}

// The SLs that a path may use: SL 0 without path SLs, and none if they leave the path out.
inline SlMask SlsOf(const Fabric& fabric, PortId source, Lid lid) {
  return fabric.path_sls ? fabric.path_sls->Get(source, lid) : 1;
}

// The VL that counts for credit loops. Without path SLs, all traffic shares one.
inline unsigned CreditVl(const Fabric& fabric, VlMap map, unsigned sl) {
  return fabric.path_sls ? map.Vl(sl) : 0;
}

// The SLs that a table sends to VL15, where data packets are dropped.
SlMask DroppedBy(VlMap map);

// By switch: the SLs whose fate there depends on the port of arrival, as some table of the switch
// drops them or, with path SLs, as its tables give them different VLs. O(ports^2) a switch.
std::vector<SlMask> SlsThatDependOnArrival(const Fabric& fabric);

// The SLs that any table of a cabled port drops. O(ports^2) a switch.
SlMask SlsDroppedAnywhere(const Fabric& fabric);

}  // namespace ibverify
