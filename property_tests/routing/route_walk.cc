#include "property_tests/routing/route_walk.h"

#include <algorithm>

namespace ibverify {

Walk WalkRoute(const Topology& topology, const UnicastTables& tables, PortId source, Lid lid) {
  Walk walk{.last = topology.port(source).node};
  const auto end = [&](Fate fate) {
    walk.fate = fate;
    return std::move(walk);
  };
  const auto arrive = [&](PortId at) {
    return end(at == topology.PortAt(lid) ? Fate::kDelivered : Fate::kMisdelivered);
  };
  for (PortId exit = source;;) {
    if (topology.IsSwitch(walk.last)) {
      const PortNum number = tables.Get(walk.last, lid);
      if (number == kNoRoute) return end(Fate::kNoEntry);
      exit = topology.PortOf(walk.last, number);
      if (number == 0) return arrive(exit);
      if (std::ranges::find(walk.exits, exit) != walk.exits.end()) return end(Fate::kLoop);
    }
    if (exit == kNone || !topology.port(exit).cabled()) return end(Fate::kUncabled);
    if (!topology.CarriesData(exit)) return end(Fate::kInactive);
    walk.exits.push_back(exit);
    walk.last = topology.Neighbour(exit);
    if (!topology.IsSwitch(walk.last)) return arrive(topology.port(exit).peer);
  }
}

}  // namespace ibverify
