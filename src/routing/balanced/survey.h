// Follows every flow through given routes, and counts what each link carries.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "src/routing/balanced/flows.h"

namespace ibverify::routing {

// One bit for each switch and slot.
class SlotBits {
 public:
  static constexpr uint32_t kWordBits = 64;

  SlotBits(size_t switches, size_t slots, bool value = false)
      : stride_(slots / kWordBits + 2), words_(switches * stride_, value ? UINT64_MAX : 0) {}

  bool Test(NodeId at, uint32_t slot) const {
    return (Word(at, slot) >> slot % kWordBits & 1) != 0;
  }
  void Set(NodeId at, uint32_t slot) { Word(at, slot) |= uint64_t{1} << slot % kWordBits; }
  void Clear(NodeId at, uint32_t slot) { Word(at, slot) &= ~(uint64_t{1} << slot % kWordBits); }
  // The word that holds a slot's bit.
  uint64_t& Word(NodeId at, uint32_t slot) { return words_[at * stride_ + slot / kWordBits]; }
  uint64_t Word(NodeId at, uint32_t slot) const { return words_[at * stride_ + slot / kWordBits]; }
  // The bits of the 64 slots from any one.
  uint64_t From(NodeId at, uint32_t slot) const {
    const uint32_t skipped = slot % kWordBits;
    return Word(at, slot) >> skipped | Word(at, slot + kWordBits) << 1 << (kWordBits - 1 - skipped);
  }

 private:
  size_t stride_;
  std::vector<uint64_t> words_;
};

struct SurveyOptions {
  // The entries that differ from the shift pattern. Null if none does.
  const SlotBits* off_pattern = nullptr;
  bool wants_used = false;
};

// A flow is broken if it meets a gap, and displaced if it arrives through an entry
// that is off the pattern.
struct Survey {
  SlotBits broken;  // By source switch, as the next.
  SlotBits broken_or_displaced;
  size_t broken_count = 0;
  size_t displaced_count = 0;
  std::vector<uint32_t> routes;          // By link: the host pairs of the flows that arrive.
  std::vector<uint32_t> pattern_routes;  // Those of them that are not displaced.
  std::optional<SlotRoutes> used;        // If wanted: the entries that those flows use.
};

// O(flows): the flows to one slot are followed together from where they meet.
Survey TakeSurvey(const Flows& flows, const SlotRoutes& routes, const SurveyOptions& options = {});

}  // namespace ibverify::routing
