// All that one sweep of a running fabric has read.
#pragma once

#include <optional>
#include <vector>

#include "src/fabric/fabric.h"
#include "src/fabric/multicast/membership.h"
#include "src/fabric/multicast/multicast_tables.h"
#include "src/formats/health/health.h"
#include "src/formats/partitions/pkey_tables.h"
#include "src/formats/snapshot/sweep_details.h"

namespace ibverify {

// What could not be read is absent, and `details` says why.
struct LiveState {
  Fabric fabric;
  std::optional<MulticastTables> multicast;
  std::optional<Membership> membership;
  std::optional<PKeyTables> pkeys;
  AdaptiveSettings adaptive;
  SweepRecord record;
  SweepDetails details;
  SmSurvey sms;
  std::vector<CounterReading> readings;
};

}  // namespace ibverify
