// Asks the subnet administrator about paths.
#pragma once

#include <optional>

#include "src/fabric/service_levels.h"
#include "src/live/discovery.h"

namespace ibverify {

// From every host, with one query each. Where the answer does not fit, with one
// for each pair. Empty if the SA does not answer.
std::optional<PathSls> ReadPathSls(MadPort& port, const Topology& topology);

// The port behind a GUID that may be an alias, such as a virtual function's; or kNone.
PortId ResolveAlias(MadPort& port, const Topology& topology, Guid guid);

}  // namespace ibverify
