#include "src/routing/detours/detours.h"

#include <algorithm>
#include <array>
#include <map>

#include "src/fabric/generate/random.h"
#include "src/routing/detours/turns_taken.h"
#include "src/routing/tree/parallel.h"

namespace ibverify::routing {
namespace {

// For each switch, a port that leads towards the pivot of its part: on an up/down
// path if it has one. A packet that follows these meets a switch with an up/down
// path to any destination that the pivot has one to. It turns there, above the pivot.
std::vector<PortNum> PortsTowards(const UpDownPaths& paths, std::span<const NodeId> pivots) {
  const Tree& tree = paths.tree();
  std::vector<NodeId> pivot_of(tree.size());
  for (const NodeId pivot : pivots) pivot_of[tree.Part(pivot)] = pivot;
  std::vector<PortNum> ports(tree.size());
  std::vector<NodeId> queue;
  std::vector<bool> queued(tree.size());
  for (NodeId at = 0; at < tree.size(); ++at) {
    const NodeId pivot = pivot_of[tree.Part(at)];
    ports[at] = paths.any_port(at)[pivot];
    queued[at] = paths.reach(at)[pivot] != kOutOfReach;
    if (queued[at]) queue.push_back(at);
  }
  for (size_t i = 0; i < queue.size() && queue.size() < tree.size(); ++i) {
    for (const PortGroup& group : tree.groups(queue[i])) {
      if (queued[group.far] || tree.level(group.far) == tree.level(group.near)) continue;
      queued[group.far] = true;
      queue.push_back(group.far);
      ports[group.far] = tree.topology().port(tree.groups()[group.reverse].ports[0]).number;
    }
  }
  return ports;
}

}  // namespace

Detours::Detours(const UpDownPaths& paths, const Addresses& addresses, UnicastTables& tables)
    : paths_(paths),
      tree_(paths.tree()),
      addresses_(addresses),
      tables_(tables),
      pivots_(Pivots(paths)),
      turns_(tree_) {}

std::vector<NodeId> Detours::BestPivots() const {
  std::vector<NodeId> best;
  std::vector<bool> taken(tree_.size());
  for (const NodeId at : pivots_) {
    if (!taken[tree_.Part(at)]) best.push_back(at);
    taken[tree_.Part(at)] = true;
  }
  return best;
}

bool Detours::JoinHosts(RouteGrower::Aim aim) {
  RouteGrower grower(paths_, addresses_, pivots_, aim, turns_, tables_);
  bool complete = true;
  std::vector<NodeId> sources;
  for (NodeId to = 0; to < tree_.size(); ++to) {
    if (tree_.hosts(to).empty()) continue;
    sources.clear();
    for (const NodeId at : grower.Stranded(to)) {
      if (!tree_.hosts(at).empty()) sources.push_back(at);
    }
    if (sources.empty()) continue;
    for (const uint16_t lid : addresses_.LidsAt(to)) {
      if (!addresses_[lid].host) continue;
      complete &= grower.Grow(lid, sources).empty();
      for (const NodeId at : grower.Stranded(to)) {
        const PortNum port = tables_.row(at)[lid];
        if (port != kNoRoute) host_detours_.emplace_back(at, lid, port);
      }
    }
  }
  return complete;
}

// The lowest switches, but one of each pod before a second, as those are much alike.
// Those with hosts come first, unless hosts already turn at the best pivot.
std::vector<NodeId> Detours::PivotsToTry() const {
  constexpr size_t kMostTried = 12;
  std::vector<std::pair<int, NodeId>> ranked;
  std::map<std::pair<int, NodeId>, int> of_pod;
  for (const NodeId at : pivots_) {
    if (!tree_.down(at).empty() && tree_.level(at) != tree_.leaf_level()) continue;
    const int above = std::min(tree_.level(at) + 1, tree_.level_count() - 1);
    const bool preferred = host_detours_.empty() ? tree_.Carries(at) : turns_.InUse(at);
    ranked.emplace_back(2 * of_pod[{above, tree_.Block(above, at)}]++ + !preferred, at);
  }
  std::ranges::stable_sort(ranked, {}, &std::pair<int, NodeId>::first);
  std::vector<NodeId> tried;
  for (const auto& [rank, at] : ranked) {
    if (tried.size() < kMostTried) tried.push_back(at);
  }
  return tried;
}

std::vector<Detours::Attempt> Detours::Attempts(const Previous* previous) const {
  const std::vector<NodeId> pivots = PivotsToTry();
  std::vector<Attempt> attempts;
  if (previous != nullptr && !previous->much_changed()) {
    if (!host_detours_.empty())
      attempts.push_back({Plan::kKeepEarlier, pivots[0], HostDetours::kEarlier});
    attempts.push_back({Plan::kKeepEarlier, pivots[0], HostDetours::kShortest});
  }
  for (const HostDetours hosts : {HostDetours::kShortest, HostDetours::kNearThePivot}) {
    for (const Plan plan : {Plan::kThroughPivot, Plan::kHostsFirst}) {
      for (const NodeId pivot : pivots) attempts.push_back({plan, pivot, hosts});
    }
    if (host_detours_.empty()) break;
  }
  // Where detours between hosts leave no room for others, they all go through the pivot.
  for (const NodeId pivot : pivots) {
    if (!host_detours_.empty())
      attempts.push_back({Plan::kThroughPivot, pivot, HostDetours::kWithTheRest});
  }
  // The turns that are chosen first can rule out all that a later route could take.
  constexpr unsigned kRandomOrders = 64;
  for (unsigned seed = 1; seed <= kRandomOrders; ++seed) {
    attempts.push_back({Plan::kHostsFirst, pivots[0], HostDetours::kWithTheRest, seed});
  }
  return attempts;
}

// Each attempt is made only if those before it leave gaps, and the best one stands.
std::vector<NodeId> Detours::JoinSwitches(const Previous* previous) {
  const std::vector<Attempt> attempts = Attempts(previous);
  const auto shortest = host_detours_;
  const Turns of_hosts = turns_;
  const std::vector<NodeId> by_merit = pivots_;
  int64_t steps = 0;
  const auto attempt = [&](size_t index) {
    turns_ = of_hosts;
    host_detours_ = shortest;
    pivots_ = by_merit;
    const auto pivot = std::ranges::find(pivots_, attempts[index].pivot);
    std::rotate(pivots_.begin(), pivot, pivot + 1);
    std::optional<Gaps> gaps = Try(attempts[index], previous);
    steps += Turns::kSearchSteps - turns_.steps_left() + int64_t{tree_.size()} * tree_.size();
    return gaps;
  };
  std::optional<std::pair<size_t, Gaps>> best;
  size_t last = 0;
  std::map<std::pair<Plan, HostDetours>, int64_t> first_step;
  // Routes between two switches are worth less of a search than those that hosts need.
  const auto budget = [&] {
    const bool hosts_served = best->second.between_hosts + best->second.with_hosts == 0;
    return hosts_served ? Turns::kSearchSteps / 50 : Turns::kSearchSteps;
  };
  for (size_t index = 0; index < attempts.size() && (!best || steps < budget()); ++index) {
    // The attempts that keep detours between hosts short must leave steps for the others.
    const auto& [plan, pivot, hosts, seed] = attempts[index];
    const int64_t began = first_step.try_emplace({plan, hosts}, steps).first->second;
    if (hosts != HostDetours::kWithTheRest && steps - began > Turns::kSearchSteps / 50) continue;
    std::optional<Gaps> gaps = attempt(last = index);
    if (!gaps) continue;
    if (gaps->count() == Gaps().count()) return {};
    if (!best || gaps->count() < best->second.count()) best.emplace(index, *std::move(gaps));
  }
  if (best->first != last) attempt(best->first);
  return best->second.switches;
}

// Empty if the earlier detours are to be kept, but are not safe together or do not join the hosts.
std::optional<Detours::Gaps> Detours::Try(const Attempt& attempt, const Previous* previous) {
  const Plan plan = attempt.plan;
  for (; !replaced_.empty(); replaced_.pop_back()) {
    const auto [at, lid, port] = replaced_.back();
    tables_.row(at)[lid] = port;
  }
  decltype(host_detours_) dropped;
  if (attempt.hosts != HostDetours::kShortest) {
    turns_ = Turns(tree_);
    dropped.swap(host_detours_);
  }
  if (attempt.hosts == HostDetours::kNearThePivot) {
    Propose(Plan::kHostsFirst, nullptr);
    JoinHosts(RouteGrower::Aim::kSpread);
  }
  Propose(plan, previous);
  const TurnsTaken taken(paths_, addresses_, tables_);
  std::vector<Turn> open = taken.Open(turns_);
  if (plan == Plan::kKeepEarlier) {
    if (!turns_.RequestAll(open)) return std::nullopt;
  } else {
    std::vector<bool> above_a_pivot(tree_.size());
    for (const NodeId pivot : BestPivots()) {
      for (NodeId at = 0; at < tree_.size(); ++at) {
        if (!Climbs(paths_.reach(at)[pivot])) above_a_pivot[at] = true;
      }
    }
    std::stable_partition(open.begin(), open.end(),
                          [&](const Turn& turn) { return above_a_pivot[turn.out->near]; });
    turns_.RequestEach(open);
  }
  // Another turn is safest at a leaf beside the pivot, below the most switches that are in use.
  std::vector<uint16_t> in_use_above(tree_.size());
  for (NodeId at = 0; at < tree_.size(); ++at) {
    if (!turns_.InUse(at)) continue;
    std::transform(in_use_above.begin(), in_use_above.end(), paths_.reach(at).begin(),
                   in_use_above.begin(),
                   [](uint16_t count, Reach reach) { return count + !Climbs(reach); });
  }
  std::ranges::stable_sort(pivots_, std::greater<>(), [&](NodeId at) { return in_use_above[at]; });
  if (attempt.seed != 0) pivots_ = Random(attempt.seed).Shuffled(pivots_);
  const std::vector<NodeId> unsound = taken.UnsoundAt(turns_);
  if (attempt.hosts == HostDetours::kEarlier &&
      std::ranges::any_of(
          dropped, [&](const auto& entry) { return unsound[std::get<1>(entry)] != kNone; })) {
    return std::nullopt;
  }
  return Complete(unsound, plan == Plan::kHostsFirst);
}

// A leaf may have several parents under the same top switches, as in a director. Turns
// through two of them would close a cycle, so switches reach the pivot, and the pivot
// reaches them, through the one that the top switches come down by.
void Detours::UseOneParentInEachPlane(NodeId pivot, std::vector<PortNum>& towards_pivot) {
  const Topology& topology = tree_.topology();
  const std::span<PortNum> row = tables_.row(pivot);
  for (const PortGroup& other : tree_.up(pivot)) {
    if (tree_.up(other.far).empty()) continue;
    const PortGroup& upwards = tree_.up(other.far).front();
    const NodeId chosen = tree_.GroupAt(upwards.far, towards_pivot[upwards.far])->far;
    const auto group = std::ranges::find(tree_.up(pivot), chosen, &PortGroup::far);
    if (chosen == other.far || group == tree_.up(pivot).end()) continue;
    towards_pivot[other.far] = topology.port(upwards.ports[0]).number;
    for (unsigned lid = 0; lid < addresses_.size(); ++lid) {
      const Address to = addresses_[lid];
      if (to.at == kNone || to.host || tree_.GroupAt(pivot, row[lid]) == nullptr ||
          tree_.GroupAt(pivot, row[lid])->id != other.id ||
          paths_.reach(chosen)[to.at] == kOutOfReach) {
        continue;
      }
      replaced_.emplace_back(pivot, lid, row[lid]);
      row[lid] = topology.port(group->ports[0]).number;
    }
  }
}

// Gives each entry that is on no up/down path a port to try, or none.
void Detours::Propose(Plan plan, const Previous* previous) {
  std::vector<NodeId> pivot_of(tree_.size());
  const std::vector<NodeId> pivots = BestPivots();
  for (const NodeId pivot : pivots) pivot_of[tree_.Part(pivot)] = pivot;
  std::vector<PortNum> towards_pivot = PortsTowards(paths_, pivots);
  if (plan == Plan::kThroughPivot) {
    for (const NodeId pivot : pivots) UseOneParentInEachPlane(pivot, towards_pivot);
  }
  ForEachIndex(tree_.size(), [&](NodeId at) {
    const PortNum usual = plan == Plan::kThroughPivot ? towards_pivot[at] : kNoRoute;
    // What each earlier port becomes.
    std::array<PortNum, 256> ports{};
    ports.fill(usual);
    for (unsigned port = 1; previous != nullptr && port <= tree_.topology().node(at).port_count;
         ++port) {
      const PortGroup* group = tree_.GroupAt(at, port);
      if (group == nullptr || tree_.level(group->far) == tree_.level(at)) continue;
      if (plan == Plan::kKeepEarlier ||
          (plan == Plan::kThroughPivot && paths_.Leads(at, port, pivot_of[tree_.Part(at)]))) {
        ports[port] = port;
      }
    }
    PortNum* const row = tables_.row(at).data();
    const NodeId part = tree_.Part(at);
    const bool has_choice = std::ranges::count(ports, usual) < std::ssize(ports);
    paths_.ForEachOutOfReach(at, [&](NodeId to) {
      if (tree_.Part(to) != part) return;
      for (const uint16_t lid : addresses_.LidsAt(to)) {
        row[lid] = has_choice ? ports[previous->Get(at, lid)] : usual;
      }
    });
  });
  for (const auto& [at, lid, port] : host_detours_) tables_.row(at)[lid] = port;
}

// Mends the routes to the LIDs that are unsound at some switch.
Detours::Gaps Detours::Complete(std::span<const NodeId> unsound, bool hosts_first) {
  RouteGrower grower(paths_, addresses_, pivots_, RouteGrower::Aim::kAny, turns_, tables_);
  const auto for_each_lid = [&](const auto& visit) {
    for (const NodeId to : pivots_) {
      for (const uint16_t lid : addresses_.LidsAt(to)) {
        if (unsound[lid] != kNone) visit(to, lid);
      }
    }
  };
  const auto with_a_host = [&](NodeId at, uint16_t lid) {
    return addresses_[lid].host || !tree_.hosts(at).empty();
  };
  if (hosts_first) {
    for_each_lid([&](NodeId to, uint16_t lid) {
      std::vector<NodeId> sources;
      for (const NodeId at : grower.Stranded(to)) {
        if (with_a_host(at, lid)) sources.push_back(at);
      }
      grower.Grow(lid, sources);
    });
  }
  Gaps gaps;
  std::vector<bool> cut_off(tree_.size());
  for_each_lid([&](NodeId to, uint16_t lid) {
    const bool one_place = !hosts_first && unsound[lid] != TurnsTaken::kSeveral;
    if (one_place && grower.FillLikeTheLast(lid, unsound[lid])) return;
    for (const NodeId at : grower.Mend(lid)) {
      if (addresses_[lid].host && !tree_.hosts(at).empty()) {
        ++gaps.between_hosts;
        continue;
      }
      ++(with_a_host(at, lid) ? gaps.with_hosts : gaps.others);
      if (with_a_host(at, lid)) cut_off[addresses_[lid].host ? at : to] = true;
    }
  });
  for (NodeId at = 0; at < tree_.size(); ++at) {
    if (cut_off[at]) gaps.switches.push_back(at);
  }
  return gaps;
}

}  // namespace ibverify::routing
