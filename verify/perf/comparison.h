// Whether one set of repeated measurements is worse than another.
#pragma once

#include <cstdint>
#include <span>

#include "verify/evidence/result.h"

namespace ibverify {

// A loss this small is drift between boots, not a regression.
inline constexpr double kToleratedLoss = 0.01;
// A loss this large must not be missed.
inline constexpr double kLossToCatch = 0.10;

enum class Change : uint8_t { kUnchanged, kRegressed, kTooNoisy };

struct Comparison {
  Change change = Change::kTooNoisy;
  double before = 0;  // Geometric means.
  double after = 0;
  double noise = 0;          // The relative standard deviation of one run; 0 if unknown.
  uint64_t runs_needed = 0;  // On each side; set where too noisy.
};

// Student's t on the logarithms. Regressed: the loss exceeds kToleratedLoss, at
// a level that holds over all `comparisons` made together. Unchanged: it is
// below kLossToCatch, and there were runs enough to catch one that large. Too
// noisy: neither is shown. Neither side may be empty,
// and all values are positive.
Comparison Compare(std::span<const double> before, std::span<const double> after, Better better,
                   size_t comparisons);

}  // namespace ibverify
