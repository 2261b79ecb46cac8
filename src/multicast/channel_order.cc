#include "src/multicast/channel_order.h"

#include <bit>
#include <queue>

namespace ibverify {

ChannelOrder::ChannelOrder(const Topology& topology)
    : topology_(&topology),
      onward_(topology.switch_port_count()),
      levels_(topology.switch_port_count()) {}

void ChannelOrder::Flip(Turn turn) {
  const unsigned number = topology_->port(turn.wanted).number;
  onward_[turn.held][number / 64] ^= uint64_t{1} << (number % 64);
}

bool ChannelOrder::TryAdd(std::span<const Turn> turns) {
  std::vector<Turn> added;
  for (const Turn turn : turns) {
    if (Has(turn)) continue;
    if (levels_[turn.held] >= levels_[turn.wanted] && !MakeRoomFor(turn)) {
      for (const Turn earlier : added) Flip(earlier);
      return false;
    }
    Flip(turn);
    added.push_back(turn);
  }
  return true;
}

// Lifts the lowest links first, so that each is settled before those behind it.
// The lift comes back to `turn.held` exactly when the turn closes a cycle.
bool ChannelOrder::MakeRoomFor(Turn turn) {
  using Lifted = std::pair<uint32_t, PortId>;  // The level that a link had.
  std::priority_queue<Lifted, std::vector<Lifted>, std::greater<>> pending;
  std::vector<Lifted> undo;
  const auto lift = [&](PortId link, PortId above) {
    if (levels_[link] > levels_[above]) return;
    pending.push(undo.emplace_back(levels_[link], link));
    levels_[link] = levels_[above] + 1;
  };
  lift(turn.wanted, turn.held);
  while (!pending.empty()) {
    const PortId link = pending.top().second;
    pending.pop();
    if (link == turn.held) {
      for (; !undo.empty(); undo.pop_back()) levels_[undo.back().second] = undo.back().first;
      return false;
    }
    const PortId first_port = topology_->PortOf(topology_->Neighbour(link), 0);
    for (unsigned word = 0; word < onward_[link].size(); ++word) {
      for (uint64_t bits = onward_[link][word]; bits != 0; bits &= bits - 1) {
        lift(first_port + 64 * word + std::countr_zero(bits), link);
      }
    }
  }
  return true;
}

}  // namespace ibverify
