// Asks the subnet administrator about paths.
#pragma once

#include <optional>

#include "src/fabric/service_levels.h"
#include "src/live/discovery.h"
#include "src/live/partition_view.h"
#include "src/live/sa_client.h"

namespace ibverify {

// From every host, with one query each. Where the answer does not fit, with one
// for each pair. Empty if the SA does not answer.
std::optional<PathSls> ReadPathSls(SaClient& sa, const Topology& topology);

// Gives SLs to the pairs for which the SA has no path, and returns how many those are. An SA
// withholds a path whose SL is mapped to VL15 on the way, so a pair that partitions do not
// explain gets all the `dropped` SLs. Others get the lowest SL that is dropped nowhere: the
// tables would carry their packets.
uint64_t AssumeMissingSls(const Discovery& fabric, const PartitionView& partitions, SlMask dropped,
                          PathSls& sls);

// The physical port behind a GUID that may be an alias or a virtual port's; or kNone.
PortId PhysicalPortOf(SaClient& sa, const Discovery& fabric, Guid guid);

}  // namespace ibverify
