// The turns that packets take between links, kept free of credit loops.
#pragma once

#include <array>
#include <span>
#include <utility>
#include <vector>

#include "src/fabric/topology.h"

namespace ibverify {

// A packet on the link out of `held` goes on by `wanted`. Both lead to switches.
struct Turn {
  PortId held;
  PortId wanted;
};

// Gives each link a level, such that every turn leads to a higher one. A turn
// that already does costs O(1); any other lifts the links behind it.
class ChannelOrder {
 public:
  explicit ChannelOrder(const Topology& topology);

  bool Has(Turn turn) const {
    const unsigned number = topology_->port(turn.wanted).number;
    return (onward_[turn.held][number / 64] >> (number % 64) & 1) != 0;
  }
  // Adds all of them, or none if they would close a cycle.
  bool TryAdd(std::span<const Turn> turns);

 private:
  void Flip(Turn turn);
  template <class Visit>
  void ForEachOnward(PortId link, Visit visit) const;
  bool FirstMeeting(PortId link) { return std::exchange(met_in_[link], round_) != round_; }
  bool ClosesACycle(Turn turn);
  void MakeRoomFor(Turn turn);

  const Topology* topology_;
  std::vector<std::array<uint64_t, 4>> onward_;  // For each link, a bit for each port number.
  std::vector<uint32_t> levels_;
  std::vector<uint32_t> met_in_;  // The last search that came by each link.
  uint32_t round_ = 0;
};

}  // namespace ibverify
