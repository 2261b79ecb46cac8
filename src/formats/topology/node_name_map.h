// The node name map of infiniband-diags and OpenSM: lines of `0xGUID "name"`.
#pragma once

#include <string>

#include "src/fabric/topology.h"

namespace ibverify {

// `topology` with the descriptions that the file gives. Throws InputError.
Topology ApplyNodeNameMap(const Topology& topology, const std::string& path);

}  // namespace ibverify
