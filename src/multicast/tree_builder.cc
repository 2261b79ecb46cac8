#include "src/multicast/tree_builder.h"

#include <algorithm>

namespace ibverify {
namespace {

void Keep(std::set<PortId>& ports, PortId port, bool keep) {
  if (keep) {
    ports.insert(port);
  } else {
    ports.erase(port);
  }
}

}  // namespace

TreeBuilder::TreeBuilder(Topology topology, const UnicastTables& unicast, Sink sink)
    : topology_(std::move(topology)),
      plans_(PlanSpanningTrees(topology_, unicast)),
      sink_(std::move(sink)) {}

void TreeBuilder::Replan(Topology topology, const UnicastTables& unicast) {
  std::vector<SpanningTree> plans = PlanSpanningTrees(topology, unicast);
  // In order, so that the sink hears the same on every run.
  const std::map<std::pair<Mlid, PortId>, Count> members(members_.begin(), members_.end());
  for (const auto& [key, count] : members)
    Place(key.first, key.second, {-count.members, -count.receivers});
  topology_ = std::move(topology);
  plans_ = std::move(plans);
  for (const auto& [key, count] : members) Place(key.first, key.second, count);
}

void TreeBuilder::Update(Mlid mlid, const Member& member, int change) {
  const Count delta{change, Receives(member.state) ? change : 0};
  Count& count = members_[{mlid, member.port}];
  count += delta;
  if (count.members == 0) members_.erase({mlid, member.port});
  Place(mlid, member.port, delta);
}

// The port that leads down to the switch of `port`; kNone at the root.
PortId TreeBuilder::Above(Mlid mlid, PortId port) const {
  const PortId uplink = PlanOf(mlid).uplinks[topology_.port(port).node];
  return uplink == kNone ? kNone : topology_.port(uplink).peer;
}

void TreeBuilder::Place(Mlid mlid, PortId member, Count change) {
  const PortId attachment = AttachmentOf(topology_, member);
  if (attachment == kNone) return;
  const std::pair key(mlid, PlanOf(mlid).roots[topology_.port(attachment).node]);
  Tree& tree = trees_[key];
  const bool had_receivers = tree.total.receivers > 0;
  tree.total += change;
  for (PortId port = attachment; port != kNone; port = Above(mlid, port)) {
    Count& below = tree.below[port];
    below += change;
    if (port == attachment) {
      Keep(tree.members, port, below.members > 0);
      Keep(tree.receivers, port, below.receivers > 0);
    }
    if (below.members == 0) tree.below.erase(port);
  }

  WritePath(mlid, tree, attachment);
  if (had_receivers != (tree.total.receivers > 0)) {
    for (const PortId other : tree.members) WritePath(mlid, tree, other);
  }
  // Off that path, a bit changes only where all other members, or all other
  // receivers, lie below it: so on the path of any one of them.
  for (const std::set<PortId>* ports : {&tree.members, &tree.receivers}) {
    const auto other =
        std::ranges::find_if(*ports, [&](PortId port) { return port != attachment; });
    if (other != ports->end()) WritePath(mlid, tree, *other);
  }
  if (tree.total.members == 0) trees_.erase(key);
}

void TreeBuilder::WritePath(Mlid mlid, const Tree& tree, PortId attachment) const {
  const auto write = [&](PortId port, bool set) {
    sink_(mlid, {topology_.port(port).node, topology_.port(port).number}, set);
  };
  for (PortId port = attachment; port != kNone; port = Above(mlid, port)) {
    const auto found = tree.below.find(port);
    const Count below = found == tree.below.end() ? Count() : found->second;
    write(port, below.receivers > 0 && tree.total.members > below.members);
    if (port == attachment) continue;
    write(topology_.port(port).peer, below.members > 0 && tree.total.receivers > below.receivers);
  }
}

}  // namespace ibverify
