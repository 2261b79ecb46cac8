// Throughput and latency measurements.
#pragma once

#include <map>
#include <optional>

#include "verify/evidence/area.h"

namespace ibverify {

// The least bandwidth, or the most latency, that the user accepts.
struct Limits {
  // A bandwidth sweep must reach it and stay there; a latency sweep must meet
  // it at its smallest size.
  std::optional<double> overall;
  std::map<uint64_t, double> by_size;

  bool empty() const { return !overall && by_size.empty(); }
};

struct PerfOptions {
  Limits min_gbps;
  Limits max_usec;
};

Area PerfArea(const PerfOptions& options = {});

}  // namespace ibverify
