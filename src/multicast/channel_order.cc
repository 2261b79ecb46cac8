#include "src/multicast/channel_order.h"

#include <bit>
#include <queue>

namespace ibverify {

ChannelOrder::ChannelOrder(const Topology& topology)
    : topology_(&topology),
      onward_(topology.switch_port_count()),
      levels_(topology.switch_port_count()),
      met_in_(topology.switch_port_count()) {}

void ChannelOrder::Flip(Turn turn) {
  const unsigned number = topology_->port(turn.wanted).number;
  onward_[turn.held][number / 64] ^= uint64_t{1} << (number % 64);
}

bool ChannelOrder::TryAdd(std::span<const Turn> turns) {
  std::vector<Turn> added;
  for (const Turn turn : turns) {
    if (Has(turn)) continue;
    if (levels_[turn.held] >= levels_[turn.wanted]) {
      if (ClosesACycle(turn)) {
        for (const Turn earlier : added) Flip(earlier);
        return false;
      }
      MakeRoomFor(turn);
    }
    Flip(turn);
    added.push_back(turn);
  }
  return true;
}

template <class Visit>
void ChannelOrder::ForEachOnward(PortId link, Visit visit) const {
  const PortId first_port = topology_->PortOf(topology_->Neighbour(link), 0);
  for (unsigned word = 0; const uint64_t all : onward_[link]) {
    for (uint64_t bits = all; bits != 0; bits &= bits - 1) {
      visit(first_port + 64 * word + std::countr_zero(bits));
    }
    ++word;
  }
}

// Depth first, as where there is one way back there are many. None passes a link above `turn.held`.
bool ChannelOrder::ClosesACycle(Turn turn) {
  ++round_;
  bool closes = turn.wanted == turn.held;
  for (std::vector<PortId> stack{turn.wanted}; !stack.empty() && !closes;) {
    const PortId link = stack.back();
    stack.pop_back();
    ForEachOnward(link, [&](PortId next) {
      closes |= next == turn.held;
      if (levels_[next] < levels_[turn.held] && FirstMeeting(next)) stack.push_back(next);
    });
  }
  return closes;
}

// Lifts the lowest links first, so that each is settled before those behind it.
void ChannelOrder::MakeRoomFor(Turn turn) {
  using Lifted = std::pair<uint32_t, PortId>;  // The level that a link had.
  std::priority_queue<Lifted, std::vector<Lifted>, std::greater<>> pending;
  ++round_;
  const auto lift = [&](PortId link, PortId above) {
    if (levels_[link] > levels_[above]) return;
    if (FirstMeeting(link)) pending.emplace(levels_[link], link);
    levels_[link] = levels_[above] + 1;
  };
  lift(turn.wanted, turn.held);
  while (!pending.empty()) {
    const PortId link = pending.top().second;
    pending.pop();
    ForEachOnward(link, [&](PortId next) { lift(next, link); });
  }
}

}  // namespace ibverify
