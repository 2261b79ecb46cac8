// A fabric's health: error counters, subnet managers, and nodes that do not answer.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/formats/health/health.h"
#include "verify/evidence/area.h"

namespace ibverify {

struct HealthOptions {
  std::optional<std::string> since;  // An earlier snapshot or reading of the counters.
  // Files and folders, oldest first: the order of those readings that carry no time.
  std::vector<std::string> reading_order;
};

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
  std::vector<SmSurvey> surveys;
  std::vector<SweepRecord> sweeps;
};

// Each port's counters are compared between successive readings of one tool. O(ports).
Result CheckPortErrors(const Subject& subject);
Result CheckSingleMaster(const Subject& subject);
Result CheckResponsive(const Subject& subject);

}  // namespace ibverify
