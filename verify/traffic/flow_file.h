// Reads a traffic pattern of the user's own.
#pragma once

#include <string>
#include <vector>

#include "verify/trace/port_finder.h"
#include "verify/traffic/patterns.h"

namespace ibverify {

// PortFinder::FindAll, but throws InputError for a switch too.
std::vector<PortId> FindHosts(const PortFinder& finder, const Topology& topology,
                              std::string_view name);

// Each line has a source and a destination, as `trace` takes them, with blanks,
// a comma or -> between. A name with blanks needs one of the last two, or
// quotes. A line that starts with # is a comment, as is the rest of one after a
// blank and #. Where a name stands for several ports, each sends to
// each. Throws InputError.
std::vector<Flow> ReadFlowFile(const std::string& path, const Topology& topology);

}  // namespace ibverify
