// rapidcheck generators of an SM's settings.
#pragma once

#include <string>

#include "hw_tests/scenarios/draw_fabric.h"
#include "hw_tests/scenarios/scenario.h"
#include "hw_tests/scenarios/themes.h"

namespace ibverify::scenarios {

SmConfig DrawConfig(const Theme& theme, const DrawnFabric& fabric);

// A partitions.conf. Beside the default partition, it has some of kDrawnPartitions.
std::string DrawPartitions(const Topology& fabric);
inline constexpr PKey kDrawnPartitions[] = {0x0001, 0x0002, 0x0123};

// The MGIDs of the groups that such a file may predefine.
Mgid BroadcastGroup(PKey pkey);
Mgid ListedGroup(PKey pkey);

}  // namespace ibverify::scenarios
