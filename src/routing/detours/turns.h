// Decides where routes may turn from descending to climbing.
#pragma once

#include <cstdint>
#include <vector>

#include "src/routing/tree/tree.h"

namespace ibverify::routing {

// Every credit loop has such a turn in it. One is permitted only if it closes
// no cycle together with all up/down paths and the turns permitted before it.
class Turns {
 public:
  explicit Turns(const Tree& tree, int64_t search_steps = 200'000'000);

  // `in` leads to the switch that `out` leaves.
  bool Permitted(const PortGroup& in, const PortGroup& out) const;
  // Permits a turn if that is safe. Once `search_steps` are spent, it refuses all.
  bool Request(const PortGroup& in, const PortGroup& out);

  // Whether a switch has a permitted turn or is above one that has. More turns
  // are likeliest to be safe there: the switches above one leaf form no cycle.
  bool InUse(NodeId at) const { return in_use_[at]; }

 private:
  enum class Verdict : uint8_t { kUnasked, kPermitted, kRefused };

  size_t Index(const PortGroup& in, const PortGroup& out) const;
  std::vector<bool> WithAncestors(NodeId at) const;
  bool Reaches(const PortGroup& from, const PortGroup& to, const std::vector<bool>& within);

  const Tree& tree_;
  std::vector<std::vector<Verdict>> verdicts_;  // By switch; empty until asked.
  std::vector<bool> in_use_;
  int64_t steps_left_;
};

}  // namespace ibverify::routing
