// Reads a traffic pattern of the user's own.
#pragma once

#include <string>
#include <vector>

#include "verify/traffic/patterns.h"

namespace ibverify {

// Each line has a source and a destination, as `trace` takes them, with blanks,
// a comma or -> between. A name with blanks needs one of the last two, or
// quotes. A line that starts with # is a comment, as is the rest of one after a
// blank and #. Throws InputError.
std::vector<Flow> ReadFlowFile(const std::string& path, const Topology& topology);

}  // namespace ibverify
