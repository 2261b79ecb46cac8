#include "verify/routing/route_tree.h"

#include <algorithm>

namespace ibverify {

RouteTree::RouteTree(const Topology& topology, const UnicastTables& tables,
                     const SwitchGraph& graph)
    : topology_(topology),
      next_switch_(graph.next_switch().data()),
      steps_(topology.switch_count()),
      order_(topology.switch_count()) {
  for (NodeId at = 0; at < topology.switch_count(); ++at) {
    const Node& node = topology.node(at);
    switches_.push_back({tables.row(at).data(), node.first_port, node.port_count});
  }
}

void RouteTree::Aim(const Destination& destination) {
  destination_ = destination;
  reached_ = 0;
  ++round_;
}

void RouteTree::Follow(NodeId start) {
  path_.assign(1, start);
  NodeId next = steps_[start].next;
  for (; next != kNone && steps_[next].round != round_; next = steps_[next].next) {
    Begin(next);
    path_.push_back(next);
  }
  if (next == kNone) {
    steps_[path_.back()].blame = BlameForLastStep(path_.back());
    order_[reached_++] = path_.back();
    path_.pop_back();
  } else if (const auto again = std::ranges::find(path_, next); again != path_.end()) {
    steps_[next].blame = {Fault::kLoop, steps_[*std::min_element(again, path_.end())].exit};
  }
  for (; !path_.empty(); path_.pop_back()) Join(path_.back());
}

Blame RouteTree::BlameForLastStep(NodeId at) const {
  const Switch& here = switches_[at];
  const PortId exit = steps_[at].exit;
  if (exit == kNone) {
    const bool empty = steps_[at].number == kNoRoute;
    return {empty ? Fault::kNoEntry : Fault::kNoSuchPort, here.first_port};
  }
  if (exit != here.first_port) return BlameForLastLink(topology_, exit, destination_.port);
  return exit == destination_.port ? Blame() : Blame(Fault::kMisdelivered, exit);
}

Blame BlameForLastLink(const Topology& topology, PortId exit, PortId destination) {
  const PortId peer = topology.port(exit).peer;
  if (peer == kNone) return {Fault::kUncabled, exit};
  if (!topology.CarriesData(exit)) return {Fault::kInactive, std::min(exit, peer)};
  return peer == destination ? Blame() : Blame(Fault::kMisdelivered, exit);
}

}  // namespace ibverify
