// A fabric's health: error counters and rates, firmware, subnet managers, and nodes that do not
// answer.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "src/formats/health/devices.h"
#include "src/formats/health/health.h"
#include "verify/evidence/area.h"

namespace ibverify {

// How far each counter of kErrorCounters may rise on one port; more fails. Where none is set, any
// rise fails, but for the counters that also rise on a healthy fabric, which warn.
using ErrorLimits = std::array<std::optional<uint64_t>, kErrorCounters.size()>;

struct HealthOptions {
  std::optional<std::string> since;  // An earlier snapshot or reading of the counters.
  // Files and folders, oldest first: the order of those readings that carry no time.
  std::vector<std::string> reading_order;
  ErrorLimits error_limits;
};

// Must follow TopologyArea(), which picks among ibdiagnet's files.
Area HealthArea(const HealthOptions& options = {});

struct OrderedReading {
  CounterReading reading;
  // Its place among the user's arguments. Within one folder or archive, files
  // without a time have no known order.
  size_t argument = 0;
};

// Attached to Evidence, always.
struct Health {
  std::vector<OrderedReading> readings;  // Oldest first.
  bool has_since = false;                // The user named the earlier reading.
  ErrorLimits error_limits;
  std::vector<SmSurvey> surveys;
  std::vector<SweepRecord> sweeps;
  std::vector<NodeFirmware> firmware;
  std::vector<PortBitErrors> bit_errors;
  std::vector<CableMedia::End> media;
  std::vector<IbdiagnetFindings> findings;
};

extern const EvidenceKind kCounterReadings;

// Compares each port's counters between successive readings of one tool, and takes the rises that
// ibdiagnet saw during its run. Skipped without either. O(ports log ports).
Result CheckPortErrors(const Subject& subject);

}  // namespace ibverify
