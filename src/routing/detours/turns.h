// Decides where routes may turn from descending to climbing.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "src/routing/tree/tree.h"

namespace ibverify::routing {

// `in` leads to the switch that `out` leaves.
struct Turn {
  const PortGroup* in;
  const PortGroup* out;
};

// Every credit loop has a turn from descending to climbing. One is permitted only
// if it closes no cycle together with all up/down paths and the turns permitted before it.
class Turns {
 public:
  static constexpr int64_t kSearchSteps = 200'000'000;

  explicit Turns(const Tree& tree, int64_t search_steps = kSearchSteps);

  bool Permitted(const PortGroup& in, const PortGroup& out) const {
    const int level = tree_->level(out.near);
    if (in.reverse == out.id || tree_->level(out.far) == level) return false;
    if (tree_->level(in.near) < level || tree_->level(out.far) < level) return true;
    const std::vector<Verdict>& verdicts = verdicts_[out.near];
    return !verdicts.empty() && verdicts[Index(in, out)] == Verdict::kPermitted;
  }
  // Whether a turn is not permitted, but could be.
  bool Open(const PortGroup& in, const PortGroup& out) const;

  // Permits a turn if that is safe. It costs a search of the switches that are in
  // use; once `search_steps` are spent, all are refused.
  bool Request(const PortGroup& in, const PortGroup& out);
  // Permits all of these open turns, or none, for the cost of one search.
  bool RequestAll(std::span<const Turn> turns);
  // Permits as many as is safe, the earlier ones first.
  void RequestEach(std::span<const Turn> turns);

  // Whether a switch has a permitted turn or is above one that has. More turns
  // are likeliest to be safe there: the switches above one leaf form no cycle.
  bool InUse(NodeId at) const { return in_use_[at] != 0; }
  int64_t steps_left() const { return steps_left_; }

 private:
  enum class Verdict : uint8_t { kUnasked, kPermitted, kRefused };

  size_t Index(const PortGroup& in, const PortGroup& out) const {
    const std::span<const PortGroup> groups = tree_->groups(out.near);
    return (in.reverse - groups[0].id) * groups.size() + (out.id - groups[0].id);
  }
  void Record(std::span<const Turn> turns, Verdict verdict);
  std::vector<uint8_t> WithAncestors(std::span<const Turn> turns) const;
  bool LeadToACycle(std::span<const Turn> turns, std::span<const uint8_t> within);

  const Tree* tree_;
  std::vector<std::vector<Verdict>> verdicts_;  // By switch; empty until asked.
  std::vector<uint8_t> in_use_;
  int64_t steps_left_;
};

}  // namespace ibverify::routing
