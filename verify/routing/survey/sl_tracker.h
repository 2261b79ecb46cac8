// Which virtual lanes the static routes to one destination take, where SLs matter.
#pragma once

#include <array>
#include <vector>

#include "verify/forwarding/route_tree.h"
#include "verify/routing/credit/dependency_graph.h"

namespace ibverify {

// A switch's traffic reduces to a set of VLs per SL, so that only the first hop
// costs time for each pair.
class SlTracker {
 public:
  SlTracker(const Forwarding& forwarding, RouteTree& tree)
      : forwarding_(forwarding),
        fabric_(forwarding.fabric()),
        tree_(tree),
        switches_(fabric_.topology.switch_count()) {}

  // Forgets all that was sent. Call once the tree has been followed from every source.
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

  const Forwarding& forwarding_;
  const Fabric& fabric_;
  RouteTree& tree_;
  std::vector<Traffic> switches_;
};

}  // namespace ibverify
