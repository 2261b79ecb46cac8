// Compares two states of one fabric, and judges the update between them.
#pragma once

#include <string>
#include <vector>

#include "src/fabric/multicast/mft_trace.h"
#include "verify/evidence/evidence.h"
#include "verify/evidence/result.h"

namespace ibverify {

struct DiffOptions {
  // What was sent between the two states, and nothing else. May be null.
  const MftTrace* trace = nullptr;
  // Switches that lost their tables in between, which two states cannot show.
  std::vector<Guid> reset;
};

// topology.unchanged, route.deterministic, mft.complete-update, mft.minimal-update and port.errors.
// Throws InputError if a state lacks a whole topology, or does not fit the trace.
std::vector<Result> Diff(const Evidence& before, const Evidence& after,
                         const DiffOptions& options = {});

// One line for each kind of change that no requirement reports: LIDs, groups, MFT blocks.
std::vector<std::string> DescribeChanges(const Evidence& before, const Evidence& after);

}  // namespace ibverify
