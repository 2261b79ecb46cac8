// One pass over all routes, which every route.* requirement then reads.
// O(switches x LIDs), in parallel over LIDs; with path SLs, also O(pairs).
#pragma once

#include <cstdint>
#include <vector>

#include "verify/evidence/evidence.h"
#include "verify/routing/dependency_graph.h"
#include "verify/routing/ledger.h"

namespace ibverify {

struct LinkLoad {
  uint32_t routes = 0;  // Even a full LID space has fewer than 2^32 pairs.
  uint32_t destinations = 0;
};

struct RouteSurvey {
  // The evidence has a fabric with tables. Throws InputError if its path SLs
  // leave out a pair that the tables deliver.
  explicit RouteSurvey(const Subject& subject);
  // Nothing surveyed yet.
  explicit RouteSurvey(const Topology& topology);

  void Merge(const RouteSurvey& other);

  uint64_t pairs = 0;
  Ledger lost_pairs;
  uint64_t switch_routes = 0;  // From hosts to switches and aggregation nodes.
  Ledger lost_switch_routes;

  // The rest is of the pairs that arrive.
  Ledger detours;
  uint32_t max_hops = 0;         // In cables, the hosts' own included.
  uint64_t shortest_links = 0;   // The links between switches that all would need at least.
  std::vector<LinkLoad> loads;   // By the switch port that a link between switches leaves.
  DependencyGraph dependencies;  // With the routes to and from aggregation nodes.

  // The first pair that the path SLs leave out, as its destination LID and source.
  std::pair<Lid, PortId> without_sl{kMaxUnicastLid, kNone};
};

}  // namespace ibverify
