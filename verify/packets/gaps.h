// The PSNs that a flow has stepped over, until a late or resent packet fills them.
#pragma once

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

class Gaps {
 public:
  // Ignored if its first position is in a gap already. Gaps must not overlap otherwise.
  void Add(const Gap& gap);
  void Fill(Position begin, Position end);
  // The packet at `position` was resent, and a gap that ends there is still open.
  void SkippedAgain(Position position);
  // Null if the position is in none.
  const Gap* At(Position position) const;

  bool empty() const { return gaps_.empty(); }
  // Bounds the memory: once there are too many, removes and returns the older half.
  std::vector<Gap> TakeOverflow();
  std::vector<Gap> TakeAll();

 private:
  size_t FirstEndingAfter(Position position) const;

  std::vector<Gap> gaps_;  // In order.
};

}  // namespace ibverify::packets
