// Unicast routing.
#pragma once

#include <optional>
#include <string>

#include "verify/evidence/area.h"

namespace ibverify {

struct RoutingOptions {
  std::optional<std::string> node_name_map;  // A file of GUIDs and quoted names.
  std::optional<unsigned> lmc;               // Of the hosts, where the evidence does not record it.
};

// Assembles `evidence.fabric`, from its own documents and those of TopologyArea().
Area RoutingArea(const RoutingOptions& options = {});

}  // namespace ibverify
