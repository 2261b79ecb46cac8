// The two ways in which patterns are followed: one route for each flow, or all its branches.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "verify/traffic/patterns.h"

namespace ibverify {

// For the hosts that it was made for. Its functions may run on several threads at once.
class PatternEngine {
 public:
  virtual ~PatternEngine() = default;

  // Fills in the rounds of the shifts from `first` up to `end`. Round k - 1 is that of shift k.
  virtual void Shift(int64_t first, int64_t end, std::vector<Round>& rounds) const = 0;
  virtual Round Simultaneous(std::span<const Flow> flows) const = 0;
  // No slot is idle.
  virtual Round AllToAll() const = 0;
};

// Both keep a reference to `fabric` and to `slots`, in which kNone is an idle slot. The first is
// tens of times quicker, but needs a fabric that has neither groups, nor planes, nor traffic that
// VL15 drops.
std::unique_ptr<PatternEngine> StaticEngine(const Fabric& fabric, std::span<const PortId> slots);
std::unique_ptr<PatternEngine> BranchingEngine(const Fabric& fabric, std::span<const PortId> slots);

// The SLs of all paths between hosts.
SlMask SlsInUse(const Fabric& fabric);

}  // namespace ibverify
