// Follows single routes, through the same model as `check`.
#pragma once

#include <deque>
#include <optional>

#include "verify/forwarding/branch_graph.h"
#include "verify/trace/journey.h"

namespace ibverify {

class RouteFollower {
 public:
  // The fabric has unicast tables, and must outlive this.
  explicit RouteFollower(const Fabric& fabric);

  // The route from an end port, or port 0 of a switch, to a LID that some port has. It arrives if
  // every branch does, on every SL and plane. `sl` stands in for what the evidence says. O(ports
  // that the branches use).
  Journey Follow(PortId source, Lid lid, std::optional<unsigned> sl = std::nullopt);

 private:
  struct Plane {
    Plane(const Fabric& fabric, unsigned plane) : forwarding(fabric, plane), graph(forwarding) {}
    Forwarding forwarding;
    BranchGraph graph;
  };

  const Fabric& fabric_;
  std::deque<Plane> planes_;
};

}  // namespace ibverify
