// Cabling: whether it is sound, and as planned.
#pragma once

#include <optional>
#include <string>

#include "verify/evidence/area.h"

namespace ibverify {

struct TopologyOptions {
  std::optional<std::string> plan;  // A file with the cabling that the fabric should have.
};

// Its documents become `evidence.fabric` in RoutingArea(), which must follow it.
Area TopologyArea(const TopologyOptions& options = {});

}  // namespace ibverify
