// The PSNs that a flow has stepped over, until a late or resent packet fills them.
#pragma once

#include <absl/container/btree_map.h>

#include <vector>

#include "verify/packets/findings.h"
#include "verify/packets/history.h"

namespace ibverify::packets {

struct Gap {
  Position begin = 0;
  Position end = 0;
  Mark revealed_by;
  Basis basis = Basis::kOwnFlow;
  bool skipped_again = false;
};

// Each step is O(log gaps).
class Gaps {
 public:
  // `open_in_capture` counts the gaps of all flows.
  explicit Gaps(size_t& open_in_capture) : open_in_capture_(open_in_capture) {}

  // Ignored if its first position is in a gap already. Gaps must not overlap otherwise.
  void Add(const Gap& gap);
  void Fill(Position begin, Position end);
  // The packet at `position` was resent, and a gap that ends there is still open.
  void SkippedAgain(Position position);
  // Null if the position is in none.
  const Gap* At(Position position) const;

  bool empty() const { return gaps_.empty(); }
  // Bounds the memory: if there are many, removes and returns those too far below `highest` to be
  // filled, and the oldest while the whole capture has too many.
  std::vector<Gap> TakeOverflow(Position highest);
  std::vector<Gap> TakeAll();

 private:
  Gap TakeOldest();

  absl::btree_map<Position, Gap> gaps_;  // By their end.
  size_t& open_in_capture_;
};

}  // namespace ibverify::packets
