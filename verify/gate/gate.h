// From results to a verdict: what was asked for, what a baseline accepts, and how strict to be.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "verify/gate/baseline.h"

namespace ibverify {

// How to accept this run's findings as a baseline.
struct Renewal {
  // The baseline that it replaces, if there is one. Its waivers keep their reasons and dates.
  std::optional<Baseline> replaced;
  // Globs for the requirements of `replaced` that may go if this run did not check them.
  std::vector<std::string> drop;
  std::string reason = "Known when the baseline was written";
  std::string expires;  // YYYY-MM-DD, or empty.
};

struct GateOptions {
  std::vector<std::string> only;      // Globs. If there are any, other requirements are left out.
  std::vector<std::string> required;  // Globs for the requirements that must not be skipped.
  bool strict = false;                // A warning that no waiver names fails.
  std::optional<Baseline> baseline;
  std::optional<Renewal> renewal;
};

// Settles the status of each entry: against `options.baseline`, or else against the renewed
// baseline, which it returns. `topology` is the fabric that was judged, or null. Throws InputError
// if something that was asked for is unchecked, or a renewal would lose a requirement.
std::optional<Baseline> ApplyGate(GateOptions options, const Topology* topology, Report& report);

}  // namespace ibverify
