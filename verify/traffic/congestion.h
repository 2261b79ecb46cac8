// traffic.congestion: what the rounds of a traffic pattern met.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "verify/evidence/result.h"
#include "verify/traffic/patterns.h"

namespace ibverify {

struct Traffic {
  std::string round_name;  // "shift"; empty where there is one round.
  std::vector<Round> rounds;
};

// Fails on rounds whose congestion is over `limit`. Flows that never arrive
// flatter the figures, so they fail it too, or warn where there is no limit.
Result JudgeCongestion(const Topology& topology, const Traffic& traffic,
                       std::optional<double> limit);

}  // namespace ibverify
