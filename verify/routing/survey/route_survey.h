// One pass over all routes, which every route.* requirement then reads.
#pragma once

#include <cstdint>
#include <vector>

#include "verify/evidence/evidence.h"
#include "verify/forwarding/forwarding.h"
#include "verify/routing/credit/dependency_graph.h"
#include "verify/routing/survey/fault_counts.h"

namespace ibverify {

struct LinkLoad {
  static constexpr unsigned kShareBits = 20;

  uint32_t routes = 0;  // Even a full LID space has fewer than 2^32 pairs.
  uint32_t destinations = 0;
  // An adaptive switch is taken to divide its routes evenly among the ports that it may use. These
  // are the parts of routes, in fixed point so that their sum does not depend on its order. A
  // finished survey has rounded them into `routes`.
  uint64_t shares = 0;
};

// What has been found of some routes.
struct RouteTotals {
  explicit RouteTotals(const Topology& topology);

  void Merge(const RouteTotals& other);

  FaultCounts& LostTo(const Destination& destination) {
    return destination.kind == Destination::Kind::kHost ? lost_pairs : lost_switch_routes;
  }
  // Records that the path SLs leave out a pair that arrives. A source without a LID has no paths.
  void NoteMissingSl(const Topology& topology, PortId source, Lid lid);

  // Those with any branch that does not arrive.
  FaultCounts lost_pairs;
  FaultCounts lost_switch_routes;

  // The rest is of the routes that arrive.
  FaultCounts detours;
  uint32_t max_hops = 0;        // In cables, the hosts' own included.
  uint64_t shortest_links = 0;  // The links between switches that all pairs would need at least.
  std::vector<LinkLoad> loads;  // By the switch port that a link between switches leaves.

  // Of the pairs, and of the routes between hosts and aggregation nodes.
  DependencyGraph dependencies;
  // What the management routes add: between hosts and switches, and among aggregation nodes.
  DependencyGraph management;
  // The same for those that the path SLs, if there are any, leave out. All on VL 0.
  DependencyGraph management_without_sls;

  // The first pair that the path SLs leave out, as its destination LID and source.
  std::pair<Lid, PortId> without_sl{kMaxUnicastLid, kNone};
};

struct RouteSurvey : RouteTotals {
  // The fabric has tables, and must outlive the survey. Throws InputError if its path SLs leave out
  // a pair that the tables deliver. Runs in parallel, in O(switches x LIDs), plus O(links) for each
  // class of adaptive LIDs and O(pairs) where SLs matter.
  explicit RouteSurvey(const Fabric& fabric,
                       Forwarding::Groups groups = Forwarding::Groups::kFollowed);
  explicit RouteSurvey(const Subject& subject) : RouteSurvey(*subject.evidence.fabric) {}

  const Forwarding& PlaneOf(PortId port) const;

  uint64_t pairs = 0;
  uint64_t switch_routes = 0;  // From hosts to switches and aggregation nodes.
  std::vector<Forwarding> planes;
  std::vector<DistancesToHosts> distances;  // Of each plane.
  bool adaptive = false;                    // Some route has more than one branch.

 private:
  void SurveyPlane(const Forwarding& forwarding, const DistancesToHosts& to_hosts);
};

// The kinds of traffic that cross a link, as bits.
inline constexpr uint8_t kDataTraffic = 1;
inline constexpr uint8_t kManagementTraffic = 2;

// What a route counts as. 0 for those that nothing is required of: among switches, and between
// switches and aggregation nodes.
constexpr uint8_t TrafficBetween(Destination::Kind from, Destination::Kind to) {
  using enum Destination::Kind;
  if (from == kHost || to == kHost) {
    return from == kSwitch || to == kSwitch ? kManagementTraffic : kDataTraffic;
  }
  return from == kAggregationNode && to == kAggregationNode ? kManagementTraffic : 0;
}

}  // namespace ibverify
