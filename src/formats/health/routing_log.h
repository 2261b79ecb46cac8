// What OpenSM's log says of its routing engines. The default log level shows all that is read.
#pragma once

#include <string>
#include <vector>

#include "src/formats/input/format.h"

namespace ibverify {

// The latest routing in one log. It has neither an engine nor a failure if the log shows none.
struct RoutingLog {
  struct Failure {
    std::string engine;
    std::string what;  // "could not route the fabric"
    uint64_t line = 0;
    std::vector<std::string> reasons;  // The errors that OpenSM logged just before.
  };

  std::string file;
  std::string engine;             // That routed; empty if none could.
  std::vector<Failure> failures;  // Of the engines that were tried before it.
  uint64_t earlier_fallbacks = 0;
};

Format RoutingLogFormat();  // Adds a RoutingLog.

}  // namespace ibverify
