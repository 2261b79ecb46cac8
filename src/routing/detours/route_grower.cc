#include "src/routing/detours/route_grower.h"

#include <algorithm>
#include <numeric>

namespace ibverify::routing {

std::vector<NodeId> Pivots(const UpDownPaths& paths) {
  const Tree& tree = paths.tree();
  std::vector<uint16_t> not_above(tree.size());
  for (NodeId from = 0; from < tree.size(); ++from) {
    std::transform(not_above.begin(), not_above.end(), paths.reach(from).begin(), not_above.begin(),
                   [](uint16_t count, Reach reach) { return count + Climbs(reach); });
  }
  std::vector<NodeId> pivots(tree.size());
  std::iota(pivots.begin(), pivots.end(), 0);
  std::ranges::stable_sort(pivots, {},
                           [&](NodeId at) { return std::pair(not_above[at], tree.level(at)); });
  return pivots;
}

RouteGrower::RouteGrower(const UpDownPaths& paths, const Addresses& addresses,
                         std::span<const NodeId> pivots, Aim aim, Turns& turns,
                         UnicastTables& tables)
    : paths_(paths),
      tree_(paths.tree()),
      addresses_(addresses),
      pivots_(pivots),
      aim_(aim),
      turns_(turns),
      tables_(tables),
      unchecked_(tree_.size()),
      pruned_(tree_.size(), kNoRoute),
      last_found_(tree_.size(), kNoRoute) {}

std::span<const NodeId> RouteGrower::Stranded(NodeId to) {
  if (std::exchange(to_, to) != to) {
    stranded_.clear();
    paths_.ForEachOutOfReach(to, [&](NodeId at) {
      if (tree_.Part(at) == tree_.Part(to)) stranded_.push_back(at);
    });
  }
  return stranded_;
}

std::span<const NodeId> RouteGrower::Mend(unsigned lid) {
  lid_ = lid;
  for (const NodeId at : Stranded(addresses_[lid].at)) unchecked_[at] = 1;
  unrouted_.clear();
  for (const NodeId at : stranded_) {
    if (!Arrives(at)) unrouted_.push_back(at);
  }
  waiting_ = unrouted_;
  Serve();
  for (const NodeId at : stranded_) pruned_[at] = kNoRoute;
  return waiting_;
}

bool RouteGrower::FillLikeTheLast(unsigned lid, NodeId at) {
  lid_ = lid;
  const PortGroup* exit = tree_.GroupAt(at, last_found_[at]);
  if (Routed(at) || exit == nullptr || !Joins(*exit)) return false;
  for (const PortGroup& group : tree_.groups(at)) {
    const PortGroup* in = tree_.GroupAt(group.far, tables_.row(group.far)[lid]);
    if (in != nullptr && in->far == at && !turns_.Permitted(*in, *exit)) return false;
  }
  tables_.row(at)[lid] = last_found_[at];
  return true;
}

// Permitted turns form no cycle, so the recursion ends.
bool RouteGrower::Arrives(NodeId at) {
  if (std::exchange(unchecked_[at], 0) != 0 && Routed(at)) {
    const PortGroup& exit = Exit(at);
    if (!Joins(exit) || !Arrives(exit.far)) {
      pruned_[at] = std::exchange(tables_.row(at)[lid_], kNoRoute);
    }
  }
  return Routed(at);
}

std::span<const NodeId> RouteGrower::Grow(unsigned lid, std::span<const NodeId> sources) {
  lid_ = lid;
  waiting_.assign(sources.begin(), sources.end());
  const std::span<const NodeId> stranded = Stranded(addresses_[lid].at);
  unrouted_.assign(stranded.begin(), stranded.end());
  return Serve();
}

std::span<const NodeId> RouteGrower::Serve() {
  for (bool hope = true; Waiting() && hope;) {
    hope = Retake(pruned_) || Retake(last_found_) || Spread() || AddTurn();
  }
  return waiting_;
}

bool RouteGrower::Waiting() {
  std::erase_if(waiting_, [&](NodeId at) { return Routed(at); });
  std::erase_if(unrouted_, [&](NodeId at) { return Routed(at); });
  return !waiting_.empty();
}

bool RouteGrower::Joins(const PortGroup& group) const {
  return Routed(group.far) && tree_.level(group.near) != tree_.level(group.far) &&
         turns_.Permitted(group, Exit(group.far));
}

// One more hop, where a switch's port in `ports` will do.
bool RouteGrower::Retake(std::span<const PortNum> ports) {
  bool grew = false;
  for (const NodeId at : unrouted_) {
    if (ports[at] == kNoRoute || !Joins(*tree_.GroupAt(at, ports[at]))) continue;
    tables_.row(at)[lid_] = ports[at];
    grew = true;
  }
  return grew;
}

// One more hop, by the turns permitted so far. Each LID starts at another port.
bool RouteGrower::Spread() {
  std::vector<PortId> found;
  for (const NodeId at : unrouted_) {
    const std::span<const PortGroup> groups = tree_.groups(at);
    for (size_t i = 0; i < groups.size(); ++i) {
      const PortGroup& group = groups[(i + lid_) % groups.size()];
      if (!Joins(group)) continue;
      found.push_back(group.ports[lid_ % group.ports.size()]);
      break;
    }
  }
  for (const PortId id : found) {
    const Port& port = tree_.topology().port(id);
    tables_.row(port.node)[lid_] = port.number;
    if (aim_ == Aim::kAny) last_found_[port.node] = port.number;
  }
  return !found.empty();
}

// Prefers a turn that a waiting switch can climb to, and a pivot that is in use already.
bool RouteGrower::AddTurn() {
  std::vector<bool> helps(tree_.size());
  for (std::vector<NodeId> stack = waiting_; !stack.empty();) {
    const NodeId at = stack.back();
    stack.pop_back();
    if (helps[at]) continue;
    helps[at] = true;
    for (const PortGroup& group : tree_.up(at)) stack.push_back(group.far);
  }
  for (const bool foremost : {true, false}) {
    for (const bool next : {true, false}) {
      const bool helping = aim_ == Aim::kShortAndSpread ? foremost : next;
      const bool in_use = aim_ == Aim::kShortAndSpread ? next : foremost;
      for (const NodeId pivot : pivots_) {
        if (turns_.InUse(pivot) != in_use || pivot == to_ || !Routed(pivot)) continue;
        for (const PortGroup& up : tree_.up(pivot)) {
          if (helps[up.far] != helping || Routed(up.far)) continue;
          if (turns_.Request(tree_.groups()[up.reverse], Exit(pivot))) return true;
        }
      }
    }
  }
  return false;
}

}  // namespace ibverify::routing
