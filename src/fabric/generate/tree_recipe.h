// An irregular fat tree, described by a few numbers.
#pragma once

#include "src/fabric/generate/shapes.h"

namespace ibverify {

// Each count is an upper limit: damage is left out where it would cut the fabric
// in two, or leave hosts on fewer than two leaves.
struct TreeRecipe {
  PgftShape shape;
  unsigned seed = 0;
  bool scrambled = false;  // GUIDs and port numbers are in no order.
  unsigned absent_hosts = 0;
  unsigned emptied_leaves = 0;
  unsigned dual_port_adapters = 0;
  unsigned hosts_above_leaves = 0;
  bool aggregation_nodes = false;  // One on every switch.
  unsigned lmc = 0;
  unsigned failed_switches = 0;
  unsigned failed_cables = 0;
};

// Returns a connected tree with LIDs. One recipe gives the same tree on every platform.
Topology Build(const TreeRecipe& recipe);

}  // namespace ibverify
