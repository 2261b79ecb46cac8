#include "src/routing/detours/detours.h"

#include <algorithm>

#include "src/routing/detours/turns.h"

namespace ibverify::routing {
namespace {

using Kind = Address::Kind;
using SwitchLists = std::vector<std::vector<NodeId>>;

// Grows the routes to one LID at a time outwards from the switches that have one.
class Detours {
 public:
  Detours(const UpDownPaths& paths, const UnicastTables& tables)
      : paths_(paths),
        tree_(paths.tree()),
        tables_(tables),
        pivots_(Pivots(paths)),
        turns_(tree_),
        group_of_(tree_.topology().switch_port_count()),
        exits_(Raw(tables.top()) + 1U) {
    for (const PortGroup& group : tree_.groups()) {
      for (const PortId port : group.ports) group_of_[port] = &group;
    }
  }

  // Returns whether it finds a way for every source.
  bool Serve(Lid lid, NodeId to, const std::vector<NodeId>& sources) {
    Begin(lid, to);
    waiting_ = sources;
    for (bool hope = true; Waiting() && hope;) hope = Spread() || AddTurn();
    for (const PortGroup* settled : exits_[Raw(lid)]) next_[settled->near] = nullptr;
    for (NodeId at : sources) {
      while (const PortGroup* group = std::exchange(next_[at], nullptr)) {
        exits_[Raw(lid)].push_back(group);
        at = group->far;
      }
    }
    return waiting_.empty();
  }

  void WriteTo(UnicastTables& tables) const {
    for (unsigned lid = 0; lid < exits_.size(); ++lid) {
      for (const PortGroup* group : exits_[lid]) {
        const PortId port = group->ports[lid % group->ports.size()];
        tables.row(group->near)[lid] = tree_.topology().port(port).number;
      }
    }
  }

 private:
  void Begin(Lid lid, NodeId to) {
    if (std::exchange(to_, to) != to) reach_ = paths_.Towards(to);
    lid_ = lid;
    next_.assign(tree_.size(), nullptr);
    for (const PortGroup* settled : exits_[Raw(lid)]) next_[settled->near] = settled;
    routed_.resize(tree_.size());
    unrouted_.clear();
    for (NodeId at = 0; at < tree_.size(); ++at) {
      routed_[at] = reach_[at] != kOutOfReach || next_[at] != nullptr;
      if (!routed_[at]) unrouted_.push_back(at);
    }
  }

  bool Waiting() {
    std::erase_if(waiting_, [&](NodeId at) { return routed_[at]; });
    std::erase_if(unrouted_, [&](NodeId at) { return routed_[at]; });
    return !waiting_.empty();
  }

  // Of a routed switch other than the destination's.
  const PortGroup& Exit(NodeId at) const {
    if (next_[at] != nullptr) return *next_[at];
    return *group_of_[tree_.topology().PortOf(at, tables_.Get(at, lid_))];
  }

  bool Joins(const PortGroup& group) const {
    return routed_[group.far] && tree_.level(group.near) != tree_.level(group.far);
  }

  // One more hop, by the turns permitted so far.
  bool Spread() {
    for (const NodeId at : unrouted_) {
      const std::span<const PortGroup> groups = tree_.groups(at);
      for (size_t i = 0; i < groups.size() && next_[at] == nullptr; ++i) {
        const PortGroup& group = groups[(i + Raw(lid_)) % groups.size()];
        if (Joins(group) && turns_.Permitted(group, Exit(group.far))) next_[at] = &group;
      }
    }
    bool grew = false;
    for (const NodeId at : unrouted_) grew |= routed_[at] = next_[at] != nullptr;
    return grew;
  }

  // Prefers a turn that a waiting switch can climb to, and a pivot that is in use already.
  bool AddTurn() {
    std::vector<bool> helps(tree_.size());
    for (std::vector<NodeId> stack = waiting_; !stack.empty();) {
      const NodeId at = stack.back();
      stack.pop_back();
      if (helps[at]) continue;
      helps[at] = true;
      for (const PortGroup& group : tree_.up(at)) stack.push_back(group.far);
    }
    for (const bool helping : {true, false}) {
      for (const bool in_use : {true, false}) {
        for (const NodeId pivot : pivots_) {
          if (!routed_[pivot] || pivot == to_ || turns_.InUse(pivot) != in_use) continue;
          for (const PortGroup& up : tree_.up(pivot)) {
            if (routed_[up.far] || helps[up.far] != helping) continue;
            if (turns_.Request(tree_.groups()[up.reverse], Exit(pivot))) return true;
          }
        }
      }
    }
    return false;
  }

  const UpDownPaths& paths_;
  const Tree& tree_;
  const UnicastTables& tables_;
  const std::vector<NodeId> pivots_;
  Turns turns_;
  std::vector<const PortGroup*> group_of_;
  std::vector<std::vector<const PortGroup*>> exits_;  // By LID.

  Lid lid_ = kNoLid;
  NodeId to_ = kNone;
  std::vector<Reach> reach_;
  std::vector<uint8_t> routed_;
  std::vector<const PortGroup*> next_;
  std::vector<NodeId> unrouted_;
  std::vector<NodeId> waiting_;
};

// For each switch with an end port, those with one that have no up/down path to it.
SwitchLists Stranded(const UpDownPaths& paths, std::span<const Address> addresses) {
  std::vector<NodeId> inhabited;
  for (const Address& address : addresses) {
    if (address.kind >= Kind::kAggregationNode) inhabited.push_back(address.at);
  }
  std::ranges::sort(inhabited);
  inhabited.erase(std::unique(inhabited.begin(), inhabited.end()), inhabited.end());
  SwitchLists stranded(paths.tree().size());
  for (const NodeId from : inhabited) {
    for (const NodeId to : inhabited) {
      if (paths.reach(from)[to] == kOutOfReach) stranded[to].push_back(from);
    }
  }
  return stranded;
}

struct Request {
  Lid lid;
  NodeId to;
  std::vector<NodeId> sources;
};

// The connected pairs that have `hosts` hosts at their two ends.
std::vector<Request> Requests(const Tree& tree, std::span<const Address> addresses,
                              const SwitchLists& stranded, int hosts) {
  const int top = tree.level_count() - 1;
  std::vector<Request> requests;
  for (unsigned lid = 0; lid < addresses.size(); ++lid) {
    const Address& to = addresses[lid];
    if (to.kind < Kind::kAggregationNode) continue;
    Request request{static_cast<Lid>(lid), to.at};
    for (const NodeId from : stranded[to.at]) {
      if (!tree.hosts(from).empty() + (to.kind == Kind::kHost) == hosts &&
          tree.Block(top, from) == tree.Block(top, to.at)) {
        request.sources.push_back(from);
      }
    }
    if (!request.sources.empty()) requests.push_back(std::move(request));
  }
  return requests;
}

}  // namespace

std::vector<NodeId> Pivots(const UpDownPaths& paths) {
  std::vector<std::pair<ptrdiff_t, int>> demerit;
  std::vector<NodeId> pivots;
  for (NodeId at = 0; at < paths.tree().size(); ++at) {
    demerit.emplace_back(std::ranges::count_if(paths.Towards(at), Climbs), paths.tree().level(at));
    pivots.push_back(at);
  }
  std::ranges::stable_sort(pivots, {}, [&](NodeId at) { return demerit[at]; });
  return pivots;
}

bool AddDetours(const UpDownPaths& paths, std::span<const Address> addresses,
                UnicastTables& tables) {
  const SwitchLists stranded = Stranded(paths, addresses);
  for (unsigned lid = 0; lid < addresses.size(); ++lid) {
    if (addresses[lid].kind < Kind::kAggregationNode) continue;
    for (const NodeId from : stranded[addresses[lid].at]) tables.row(from)[lid] = kNoRoute;
  }
  const std::vector<Request> between_hosts = Requests(paths.tree(), addresses, stranded, 2);
  const std::vector<Request> others = Requests(paths.tree(), addresses, stranded, 1);
  if (between_hosts.empty() && others.empty()) return true;
  Detours detours(paths, tables);
  bool complete = true;
  for (const Request& request : between_hosts)
    complete &= detours.Serve(request.lid, request.to, request.sources);
  for (const Request& request : others) detours.Serve(request.lid, request.to, request.sources);
  detours.WriteTo(tables);
  return complete;
}

}  // namespace ibverify::routing
