// Cabling: whether it is sound, regular, and as planned.
#pragma once

#include <string>
#include <vector>

#include "verify/evidence/area.h"

namespace ibverify {

struct TopologyOptions {
  std::vector<std::string> plan;  // The files with the cabling that the fabric should have.
};

// Picks among the files of ibdiagnet, and so comes before every other area. Its documents become
// `evidence.fabric` in RoutingArea().
Area TopologyArea(const TopologyOptions& options = {});

}  // namespace ibverify
