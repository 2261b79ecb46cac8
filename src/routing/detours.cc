#include "src/routing/detours.h"

#include <algorithm>

#include "src/routing/turns.h"

namespace ibverify::routing {
namespace {

using Kind = Address::Kind;

// Grows the routes to one LID outwards from the switches that have one.
class Detours {
 public:
  Detours(const UpDownPaths& paths, UnicastTables& tables)
      : paths_(paths), tree_(paths.tree()), tables_(tables), turns_(tree_), next_(tree_.size()) {
    group_of_.resize(tree_.topology().switch_port_count());
    for (const PortGroup& group : tree_.groups()) {
      for (const PortId port : group.ports) group_of_[port] = &group;
    }
    // Turns go low in the tree, and where the most switches lie above.
    std::vector<std::pair<int, ptrdiff_t>> merit;
    for (NodeId at = 0; at < tree_.size(); ++at) {
      const std::vector<Reach> reach = paths.Towards(at);
      merit.emplace_back(std::ranges::count_if(reach, Climbs), tree_.level(at));
      pivots_.push_back(at);
    }
    std::ranges::stable_sort(pivots_, {}, [&](NodeId at) { return merit[at]; });
  }

  // Keeps the entries of `settled`, the switches given detours to this LID before, and adds to
  // them.
  void Serve(Lid lid, NodeId to, std::vector<NodeId> sources, std::vector<NodeId>& settled) {
    if (std::exchange(to_, to) != to) reach_ = paths_.Towards(to);
    lid_ = lid;
    routed_.assign(tree_.size(), true);
    std::ranges::fill(next_, nullptr);
    for (NodeId at = 0; at < tree_.size(); ++at) routed_[at] = reach_[at] != kOutOfReach;
    for (const NodeId at : settled) routed_[at] = true;
    unrouted_.clear();
    for (NodeId at = 0; at < tree_.size(); ++at) {
      if (!routed_[at]) unrouted_.push_back(at);
    }
    waiting_ = sources;
    while (Waiting() && (Spread() || AddTurn())) {
    }
    for (NodeId at : sources) {
      while (const PortGroup* group = std::exchange(next_[at], nullptr)) {
        const PortId port = group->ports[Raw(lid) % group->ports.size()];
        tables_.Set(at, lid, tree_.topology().port(port).number);
        settled.push_back(std::exchange(at, group->far));
      }
    }
  }

 private:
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
  UnicastTables& tables_;
  Turns turns_;
  std::vector<const PortGroup*> group_of_;
  std::vector<NodeId> pivots_;

  Lid lid_ = kNoLid;
  NodeId to_ = kNone;
  std::vector<Reach> reach_;
  std::vector<uint8_t> routed_;
  std::vector<const PortGroup*> next_;
  std::vector<NodeId> unrouted_;
  std::vector<NodeId> waiting_;
};

// For each switch with an end port, those with one that have no up/down path to it.
std::vector<std::vector<NodeId>> Stranded(const UpDownPaths& paths,
                                          std::span<const Address> addresses) {
  std::vector<NodeId> inhabited;
  for (const Address& address : addresses) {
    if (address.kind >= Kind::kAggregationNode) inhabited.push_back(address.at);
  }
  std::ranges::sort(inhabited);
  inhabited.erase(std::unique(inhabited.begin(), inhabited.end()), inhabited.end());
  std::vector<std::vector<NodeId>> stranded(paths.tree().size());
  for (const NodeId from : inhabited) {
    for (const NodeId to : inhabited) {
      if (paths.reach(from)[to] == kOutOfReach) stranded[to].push_back(from);
    }
  }
  return stranded;
}

}  // namespace

void AddDetours(const UpDownPaths& paths, std::span<const Address> addresses,
                UnicastTables& tables) {
  const Tree& tree = paths.tree();
  const int top = tree.level_count() - 1;
  const std::vector<std::vector<NodeId>> stranded = Stranded(paths, addresses);
  std::optional<Detours> detours;
  std::vector<std::vector<NodeId>> settled(addresses.size());
  for (const bool between_hosts : {true, false}) {
    for (unsigned index = 0; index < addresses.size(); ++index) {
      const Lid lid = static_cast<Lid>(index);
      const Address& to = addresses[index];
      if (to.kind < Kind::kAggregationNode) continue;
      std::vector<NodeId> sources;
      for (const NodeId from : stranded[to.at]) {
        if (between_hosts) tables.Set(from, lid, kNoRoute);
        const int hosts = !tree.hosts(from).empty() + (to.kind == Kind::kHost);
        if (hosts == (between_hosts ? 2 : 1) && tree.Block(top, from) == tree.Block(top, to.at)) {
          sources.push_back(from);
        }
      }
      if (sources.empty()) continue;
      if (!detours) detours.emplace(paths, tables);
      detours->Serve(lid, to.at, std::move(sources), settled[index]);
    }
  }
}

}  // namespace ibverify::routing
