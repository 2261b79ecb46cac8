// Which virtual lanes the routes to one destination take, for evidence with
// path SLs or SL2VL tables.
#pragma once

#include <array>
#include <vector>

#include "src/fabric/fabric.h"
#include "verify/routing/dependency_graph.h"
#include "verify/routing/route_tree.h"

namespace ibverify {

// The table that applies where a packet that left by `previous` leaves by
// `exit`. `previous` is kNone at the source. SL n is VL n without SL2VL tables.
VlMap MapAt(const Fabric& fabric, PortId previous, PortId exit);

// The SLs that a path may use: SL 0 without path SLs, none if they leave it out.
SlMask SlsOf(const Fabric& fabric, PortId source, Lid lid);

// The VL that counts for credit loops. Without path SLs, all share one.
inline unsigned LaneOf(const Fabric& fabric, VlMap map, unsigned sl) {
  return fabric.path_sls ? map.Vl(sl) : 0;
}

// The SLs that a table sends to VL15.
SlMask DroppedBy(VlMap map);

// Whether SLs can make any difference to the fabric's routes.
bool LanesMatter(const Fabric& fabric);

// A switch's traffic reduces to a set of VLs per SL, so that only the first hop
// costs time for each pair.
class LaneTracker {
 public:
  LaneTracker(const Fabric& fabric, RouteTree& tree)
      : fabric_(fabric), tree_(tree), switches_(fabric.topology.switch_count()) {}

  // Call once the tree has been followed from every entry.
  void Start();
  // Sends packets of `sls` from `source` into its switch, whose route arrives.
  // Gives the port at which VL15 drops some of them, if there is one.
  Blame Send(PortId source, NodeId at, SlMask sls);
  // Adds the dependencies of all that was sent and not dropped.
  void Finish(DependencyGraph& dependencies);

 private:
  struct Traffic {
    VlMap onward;          // The table that it meets at the next switch.
    SlMask dropped_later;  // At that switch or beyond.
    SlMask sls;
    std::array<uint16_t, kSlCount> vls;  // By SL, on the link that it leaves by.
  };

  const Fabric& fabric_;
  RouteTree& tree_;
  std::vector<Traffic> switches_;
};

}  // namespace ibverify
