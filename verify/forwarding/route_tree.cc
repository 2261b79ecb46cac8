#include "verify/forwarding/route_tree.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace ibverify {

RouteTree::RouteTree(const Forwarding& forwarding)
    : forwarding_(forwarding),
      next_switch_(forwarding.graph().next_switch().data()),
      steps_(forwarding.graph().switch_count()),
      order_(steps_.size()) {
  for (NodeId at = 0; at < steps_.size(); ++at) {
    const Node& node = forwarding.topology().node(at);
    switches_.push_back({{}, node.first_port, node.port_count});
  }
}

void RouteTree::SetDestination(const Destination& destination) {
  destination_ = destination;
  reached_ = 0;
  ++round_;
  column_ = Raw(destination.lid) % kLidsAtHand;
  const size_t first = Raw(destination.lid) - column_;
  if (std::exchange(first_lid_, first) == first) return;
  const UnicastTables& tables = *forwarding_.fabric().unicast;
  const size_t count = std::min(kLidsAtHand, Raw(tables.top()) + 1U - first);
  for (NodeId at = 0; at < switches_.size(); ++at) {
    const PortNum* const entries = &tables.row(at)[first];
    // A size that the compiler knows makes the usual copy one instruction.
    count == kLidsAtHand ? std::memcpy(switches_[at].entries.data(), entries, kLidsAtHand)
                         : std::memcpy(switches_[at].entries.data(), entries, count);
  }
}

void RouteTree::Follow(NodeId start) {
  path_.assign(1, start);
  NodeId next = steps_[start].next;
  for (; next != kNone && steps_[next].round != round_; next = steps_[next].next) {
    Begin(next);
    path_.push_back(next);
  }
  if (next == kNone) {
    const NodeId last = path_.back();
    steps_[last].blame = forwarding_.BlameForLastHop(last, steps_[last].number, destination_.port);
    order_[reached_++] = last;
    path_.pop_back();
  } else if (const auto again = std::ranges::find(path_, next); again != path_.end()) {
    steps_[next].blame = {Fault::kLoop, steps_[*std::min_element(again, path_.end())].exit};
  }
  for (; !path_.empty(); path_.pop_back()) Join(path_.back());
}

}  // namespace ibverify
