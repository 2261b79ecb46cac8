// The static routes to one LID. Forwarding is by destination, so they form a tree over the
// switches, and each switch's part is worked out once, however many routes cross it. This is
// BranchGraph's quick special case: it knows nothing of groups or SLs.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "verify/forwarding/forwarding.h"

namespace ibverify {

class RouteTree {
 public:
  struct alignas(32) Step {
    uint32_t round = 0;  // Tells this destination's steps from those left by earlier ones.
    PortId exit = kNone;
    NodeId next = kNone;  // kNone where the route leaves the switches, or ends.
    Blame blame;          // Why packets from here do not arrive.
    uint32_t links = 0;   // Between switches, from here on.
    // For the caller to add up: the pairs that leave by `exit`, and the kinds of traffic that do.
    uint32_t pairs = 0;
    uint8_t traffic = 0;
    PortNum number = kNoRoute;  // The table's entry.
  };

  // O(switches). The forwarding must outlive the tree.
  explicit RouteTree(const Forwarding& forwarding);

  // Forgets the last destination. The new one has a LID. O(1) if that is close to the last, and
  // O(switches) otherwise.
  void SetDestination(const Destination& destination);

  // Follows the tables from `at` until they join a route already known.
  Step& From(NodeId at) {
    Step& step = steps_[at];
    if (step.round == round_) return step;
    Begin(at);
    // Most routes join a known one at their first hop.
    if (step.next != kNone && step.next != at && steps_[step.next].round == round_) {
      Join(at);
    } else {
      Follow(at);
    }
    return step;
  }

  // For switches that From() has reached.
  Step& operator[](NodeId at) { return steps_[at]; }
  // Those switches; where packets arrive, each comes after the one that it forwards to.
  std::span<const NodeId> order() const { return {order_.data(), reached_}; }

 private:
  // Each table lies on a page of its own, so the entries for a few LIDs are copied side by side.
  static constexpr size_t kLidsAtHand = 16;
  struct Switch {
    std::array<PortNum, kLidsAtHand> entries;  // From `first_lid_` on.
    PortId first_port;
    PortNum port_count;
  };

  void Begin(NodeId at) {
    const Switch& here = switches_[at];
    const PortNum number = here.entries[column_];
    const PortId exit = number <= here.port_count ? here.first_port + number : kNone;
    steps_[at] = {.round = round_,
                  .exit = exit,
                  .next = exit == kNone ? kNone : next_switch_[exit],
                  .number = number};
  }
  void Join(NodeId at) {
    Step& step = steps_[at];
    step.blame = steps_[step.next].blame;
    step.links = steps_[step.next].links + 1;
    order_[reached_++] = at;
  }
  void Follow(NodeId start);

  const Forwarding& forwarding_;
  const NodeId* next_switch_;
  std::vector<Switch> switches_;
  std::vector<Step> steps_;
  std::vector<NodeId> order_;
  size_t reached_ = 0;
  std::vector<NodeId> path_;
  Destination destination_;
  size_t first_lid_ = SIZE_MAX;
  size_t column_ = 0;
  uint32_t round_ = 0;
};

}  // namespace ibverify
