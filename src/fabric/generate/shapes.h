// Regular topologies. GUIDs, names and port numbers depend on the shape alone.
// Hosts are H0, H1, ... in GUID order. No port has a LID: see AssignLids().
// Each function throws InputError on a shape that no subnet could hold.
#pragma once

#include <vector>

#include "src/fabric/topology.h"

namespace ibverify {

// A parallel-ports generalised fat tree. Entry i of each list describes the
// cables between level i and level i + 1, where level 0 is the hosts.
struct PgftShape {
  std::vector<unsigned> down;      // Children of each upper node.
  std::vector<unsigned> up;        // Parents of each lower node; up[0] is 1.
  std::vector<unsigned> parallel;  // Cables between a child and a parent. Empty means all 1.
};

// Switches are L<level>_<n>, with the leaves at level 1 and first by GUID.
// Ports that lead down come before those that lead up.
Topology Pgft(const PgftShape& shape);

// The largest full-bandwidth tree of switches with `radix` ports.
PgftShape FatTreeShape(unsigned levels, unsigned radix);

// Switches are S<x>_<y>... A ring has one dimension.
Topology Torus(const std::vector<unsigned>& sizes, unsigned hosts_per_switch = 1);
Topology Ring(unsigned switches, unsigned hosts_per_switch = 1);

// Fully connected groups, as many as gives every two of them one cable.
// Switches are G<group>_<n>.
Topology Dragonfly(unsigned switches_per_group, unsigned global_cables_per_switch,
                   unsigned hosts_per_switch = 1);

}  // namespace ibverify
