// Our engines and OpenSM's, behind one call.
#pragma once

#include <optional>
#include <string>

#include "src/fabric/fabric.h"

namespace ibverify {

struct Task {
  Topology topology;
  // Once it is routed, this cable fails and it is routed again.
  PortId then_unplug = kNone;
  bool time_only = false;
};

struct Attempt {
  double seconds = 0;
  double seconds_after_unplugging = 0;
  std::string fell_back_to;
  std::optional<Fabric> fabric;
  std::optional<Fabric> after_unplugging;
};

// `engine` is balanced, ftree, or opensm- and the name of one of OpenSM's.
// opensm-ftree-roots is its ftree with the top switches in a roots file.
Attempt Run(const std::string& engine, const Task& task);

}  // namespace ibverify
