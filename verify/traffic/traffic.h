// Sends a traffic pattern through a fabric's tables, and judges what it meets.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "verify/evidence/evidence.h"
#include "verify/evidence/result.h"

namespace ibverify {

struct TrafficOptions {
  enum class Pattern : uint8_t { kShift, kBisection, kAllToAll, kFlowFile };

  Pattern pattern = Pattern::kShift;
  std::string flow_file;
  // The servers or ports that take part, in the order of their ranks, as PortFinder::FindAll takes
  // them. Empty means all, in the CA order if the fabric has one. Not for flow files.
  std::vector<std::string> hosts;
  size_t rounds = 100;  // Of bisections.
  uint64_t seed = 1;
  std::optional<double> max_congestion;
};

struct TrafficReport {
  Result result;                   // traffic.congestion
  std::vector<std::string> notes;  // What the figures rest on.
};

// The evidence has a fabric with tables. Throws InputError on a bad name or flow file, on shifts by
// a stale CA order, and where the tables that packets meet are not known.
TrafficReport CheckTraffic(const Evidence& evidence, const TrafficOptions& options);

}  // namespace ibverify
