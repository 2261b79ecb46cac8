// Reads a roots file, as OpenSM's --root_guid_file takes it.
#pragma once

#include <string>
#include <vector>

#include "src/fabric/topology.h"

namespace ibverify {

struct Roots {
  std::vector<NodeId> switches;
  size_t absent = 0;  // Listed but not in the fabric, as after a failure.
};

// A GUID in hex starts each line, and # a comment. Throws InputError on any
// other line, on a GUID that is no switch's, and if no root is in the fabric.
Roots ReadRoots(const std::string& path, const Topology& topology);

}  // namespace ibverify
