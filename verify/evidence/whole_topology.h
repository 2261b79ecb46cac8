// For the commands that take a topology as given, and do not judge `topology.consistent`.
#pragma once

#include <string_view>

#include "src/fabric/input_error.h"
#include "src/fabric/topology.h"

namespace ibverify {

// A topology that is cut short would pass for a smaller fabric. Throws InputError, naming
// `source`, if any of its cables or GUIDs cannot be as it says.
inline void RequireWhole(const Topology& topology, std::string_view source) {
  if (topology.defects().empty()) return;
  throw InputError(source, fmt::format("its topology contradicts itself at {}, as one that is cut "
                                       "short does; `ibverify check` gives the details",
                                       topology.PortName(topology.defects().front().port)));
}

}  // namespace ibverify
