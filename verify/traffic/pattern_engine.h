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
  virtual void Shift(size_t first, size_t end, std::vector<Round>& rounds) const = 0;
  virtual Round Simultaneous(std::span<const Flow> flows) const = 0;
};

// Both keep a reference to `fabric` and to `slots`, in which kNone is an idle slot. The first is
// quicker, but needs a fabric that has neither groups, nor planes, nor traffic that
// VL15 drops.
std::unique_ptr<PatternEngine> StaticEngine(const Fabric& fabric, std::span<const PortId> slots);
std::unique_ptr<PatternEngine> BranchingEngine(const Fabric& fabric, std::span<const PortId> slots);

// Likewise. No host is kNone, or comes twice.
Round StaticAllToAll(const Fabric& fabric, std::span<const PortId> hosts);
Round BranchingAllToAll(const Fabric& fabric, std::span<const PortId> hosts);

// Consecutive slots, none of them idle, whose hosts' flows take the same routes.
struct SlotRun {
  uint32_t first;
  uint32_t end;
};

// The longest runs in which `kind_of(host)` is the same.
template <class KindOf>
std::vector<SlotRun> RunsOf(std::span<const PortId> slots, KindOf kind_of) {
  std::vector<SlotRun> runs;
  for (uint32_t slot = 0; slot < slots.size(); ++slot) {
    if (slots[slot] == kNone) continue;
    if (runs.empty() || runs.back().end != slot ||
        kind_of(slots[slot - 1]) != kind_of(slots[slot])) {
      runs.push_back({slot, slot});
    }
    ++runs.back().end;
  }
  return runs;
}

// The SLs of all paths between hosts.
SlMask SlsInUse(const Fabric& fabric);

}  // namespace ibverify
