// Fabrics for this area's tests, written as lists of cables.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "src/fabric/topology.h"
#include "verify/evidence/result.h"

namespace ibverify {

struct End {
  // A description, which starts with "MF0;" for a switch. What follows a '#' tells nodes of one
  // description apart.
  std::string node;
  PortNum port = 1;
  std::string label;
  uint8_t plane = 0;
};

struct Cable {
  End lower, upper;
  LinkRate rate{4, Speed::kNdr};
};

using Cables = std::vector<Cable>;
using Texts = std::vector<std::string>;

std::string Switch(std::string_view name);
std::string Leaf(unsigned rail);

// Servers with an adapter on each of four rails: server s has cable 4s + r, on rail r. The uplinks
// follow, to two spines, four from each leaf.
Cables Cluster(unsigned servers = 8);
// With the upper ends of two cables exchanged.
Cables Swapped(Cables cables, size_t a, size_t b);
// Each cable becomes two of half its width, to the chips /U1 and /U2 of its switches.
Cables OnTwoPlanes(const Cables& cables);

// Switches have 64 ports, unless a cable needs more.
Topology Built(const Cables& cables);

// The topology.* results by id. `plan` is the text of a plan, or empty.
std::map<std::string, Result> Judge(Topology topology, const std::string& plan = "");
Texts Findings(const Result& result);

}  // namespace ibverify
