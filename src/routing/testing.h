// Small trees for the router's tests, and slow, plain answers about routes on them.
#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "src/fabric/generate/assign_lids.h"
#include "src/fabric/generate/random.h"
#include "src/fabric/generate/shapes.h"
#include "src/routing/balanced/balanced.h"
#include "src/routing/tree/addresses.h"

namespace ibverify::routing {

using Cables = std::vector<std::pair<int, int>>;

// Switch n has hosts[n] hosts, on its first ports.
Topology Cabled(const std::vector<int>& hosts, const Cables& cables);
Cables CablesOf(const Topology& topology);
// Each of the first `leaves` switches is cabled to each of the others, before the `stray` cables.
Topology TwoLevels(int leaves, const std::vector<int>& hosts, const Cables& stray = {});
// Eight leaves of six hosts under three directors. A leaf has two parents in each
// director, so the switches above it form cycles.
Topology Directors();
// 4 leaves of 2 hosts, then 4 switches above them in two pods, then 4 at the top.
inline const PgftShape kThreeLevels{{2, 2, 2}, {1, 2, 2}};

// A copy in which the cable on one port runs at another rate than 4xQDR.
Topology WithRate(const Topology& topology, PortId end, LinkRate rate);

// A topology with all that the router knows of it before it chooses a route.
struct Ranked {
  explicit Ranked(Topology given, const std::vector<NodeId>& roots = {})
      : topology(std::move(given)), tree(topology, roots) {}
  explicit Ranked(const PgftShape& shape) : Ranked(AssignLids(Pgft(shape))) {}

  const Topology topology;
  const Tree tree;
  const UpDownPaths paths{tree};
  const Addresses addresses{tree};
  const HostOrder order = BalancedOrder(tree);
  const LoadBounds bounds{tree};
  const Flows flows{paths, order, bounds, 0};
  // The same flows, treated as those of a large tree are.
  const Flows many_flows{paths, order, bounds, 0, /*many_above=*/0};
};

// Calls `check` with the same few dozen trees on every run, until one fails the test. They
// have each kind of damage that the router takes; some are split, or hang from a leaf.
void ForEachSmallTree(const std::function<void(const Ranked&, Random&)>& check);

// The ports of `at` that are on a shortest up/down path to `to`, ascending.
std::vector<PortNum> PortsThatLead(const UpDownPaths& paths, NodeId at, NodeId to);
// Each entry is any such port, or a gap with a chance of `gap_percent`.
SlotRoutes RandomRoutes(const Flows& flows, Random& random, unsigned gap_percent);

// Gives each gap that has a port to choose from one, as Route() does.
SlotRoutes WithoutGaps(const Flows& flows, SlotRoutes routes);

struct WalkedFlow {
  Run source;
  uint32_t slot;
  std::vector<PortId> links;  // As far as it gets.
  bool arrives;
};
// Follows every flow that exists, hop by hop.
std::vector<WalkedFlow> WalkFlows(const Flows& flows, const SlotRoutes& routes);
size_t BrokenFlows(const Flows& flows, const SlotRoutes& routes);
// By shift: the most flows on one link.
std::vector<uint32_t> ShiftCongestion(const Flows& flows, const SlotRoutes& routes);
uint32_t WorstShift(const Flows& flows, const SlotRoutes& routes);
// By link: the pairs of hosts.
std::vector<uint32_t> RoutesOnLinks(const Flows& flows, const SlotRoutes& routes);
// The most routes for each Gb/s on a link, over the most if each had its fair share.
double BusiestOverBound(const Flows& flows, const SlotRoutes& routes);
// The entries that are neither a gap nor on a shortest up/down path.
size_t StrayEntries(const Flows& flows, const SlotRoutes& routes);
// The entries of `before`, its gaps aside, that differ in `after`.
size_t ChangedEntries(const Flows& flows, const SlotRoutes& before, const SlotRoutes& after);

}  // namespace ibverify::routing
