// Which of a plan's cables a fabric has.
#pragma once

#include <vector>

#include "src/formats/plan/plan.h"
#include "verify/evidence/evidence.h"
#include "verify/topology/port_names.h"

namespace ibverify {

// A planned port is found by its GUID, or else by its node's name, so that a plan outlives the
// swap of a part. For Subject::Analysis, where the evidence has a topology and a CablingPlan.
struct PlanMatch {
  struct Cable {
    const PlannedCable* planned = nullptr;
    // The fabric's ports that the two ends mean; kNone where there is none, or no one port.
    PortId a = kNone;
    PortId b = kNone;
    // One end of the fabric's cable, on each plane; empty if it has none.
    std::vector<PortId> found;
    size_t planes = 0;  // Those that the ends name, where one row stands for them all.
  };

  // Throws InputError if the plan gives a port two cables. O(cables), while few nodes share a name.
  explicit PlanMatch(const Subject& subject);

  const CablingPlan& plan;
  const Topology& actual;
  const PortNames names;
  std::vector<Cable> cables;  // Each planned cable once.
  std::vector<const PlannedCable*>
      planned_at;               // By the fabric's port; null unless its cable is planned.
  bool knows_a_device = false;  // Some end of the plan is in the fabric.
};

// Whether `cable` says what rate it should have.
inline bool HasRate(const PlannedCable& cable) {
  return cable.rate != LinkRate() || cable.gbps != 0;
}

}  // namespace ibverify
