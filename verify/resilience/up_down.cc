#include "verify/resilience/up_down.h"

#include <algorithm>
#include <numeric>
#include <random>

namespace ibverify {
namespace {

template <class Bits, class Visit>
void ForEachSet(const Bits& bits, Visit visit) {
  for (size_t i = bits.find_first(); i != Bits::npos; i = bits.find_next(i)) visit(i);
}

}  // namespace

UpDownReach::UpDownReach(const SwitchGraph& graph, const Levels& levels)
    : graph_(graph), levels_(levels), lowest_first_(graph.switch_count()) {
  std::iota(lowest_first_.begin(), lowest_first_.end(), 0);
  std::ranges::copy_if(lowest_first_, std::back_inserter(with_hosts_),
                       [&](NodeId at) { return graph.HostCount(at) > 0; });
  std::ranges::stable_sort(lowest_first_, {}, [&](NodeId at) { return levels.Of(at); });
  by_level_.resize(levels.highest() + 1);
  for (const NodeId at : lowest_first_) by_level_[levels.Of(at)].push_back(at);
  // Switches that are numbered alike lack the same paths, so a mixed order finds detours sooner.
  for (std::vector<NodeId>& level : by_level_) std::ranges::shuffle(level, std::minstd_rand());
  whole_ = ReachWithout(LostPorts(graph.topology(), {}));
}

UpDownReach::Reach UpDownReach::ReachWithout(const LostPorts& lost) const {
  std::vector<bool> is_lost(graph_.topology().ports().size());
  for (const PortId port : lost.all()) is_lost[port] = true;
  Reach reach{.down = std::vector(graph_.switch_count(), Bits(with_hosts_.size()))};
  for (size_t i = 0; i < with_hosts_.size(); ++i) reach.down[with_hosts_[i]].set(i);
  for (const NodeId at : lowest_first_) {
    for (const SwitchGraph::Link& link : graph_.LinksFrom(at)) {
      if (Climbs(link.to, at) && !is_lost[link.exit]) reach.down[at] |= reach.down[link.to];
    }
  }
  reach.up_down = reach.down;
  for (auto at = lowest_first_.rbegin(); at != lowest_first_.rend(); ++at) {
    for (const SwitchGraph::Link& link : graph_.LinksFrom(*at)) {
      if (Climbs(*at, link.to) && !is_lost[link.exit]) reach.up_down[*at] |= reach.up_down[link.to];
    }
  }
  return reach;
}

uint64_t UpDownReach::pairs() const {
  uint64_t pairs = 0;
  for (const NodeId at : with_hosts_) {
    uint64_t reached = 0;
    ForEachSet(whole_.up_down[at], [&](size_t i) { reached += graph_.HostCount(with_hosts_[i]); });
    pairs += graph_.HostCount(at) * (reached - 1);
  }
  return pairs;
}

// A path that crosses the cable has an end under its lower switch. If that switch reaches as much
// by its other links, so does that end: the way down to a host not under it avoids the cable.
bool UpDownReach::MayNeedCable(PortId end) const {
  const Topology& topology = graph_.topology();
  if (Climbs(topology.Neighbour(end), topology.port(end).node)) end = topology.port(end).peer;
  const NodeId lower = topology.port(end).node;
  if (!Climbs(lower, topology.Neighbour(end)) || whole_.down[lower].none()) return false;
  Bits reached = whole_.down[lower];
  for (const SwitchGraph::Link& link : graph_.LinksFrom(lower)) {
    if (link.exit == end || !Climbs(lower, link.to)) continue;
    reached |= whole_.up_down[link.to];
    if (reached == whole_.up_down[lower]) return false;
  }
  return reached != whole_.up_down[lower];
}

// A path that crosses the switch has an end under it. From there, it may climb to other switches of
// the same level instead. Those must lead straight down to the other ends under the switch, and by
// any up/down path to the rest.
bool UpDownReach::MayNeedSwitch(NodeId at) const {
  Bits under = whole_.down[at];
  const Bits beyond = whole_.up_down[at] - under;
  if (graph_.HostCount(at) > 0) {
    under.reset(std::ranges::lower_bound(with_hosts_, at) - with_hosts_.begin());
  }
  Bits missed_under;
  Bits missed_beyond;
  const auto has_detours = [&](size_t end) {
    missed_under = under;
    missed_beyond = beyond;
    return std::ranges::any_of(by_level_[levels_.Of(at)], [&](NodeId other) {
      if (other == at || !whole_.down[other][end]) return false;
      missed_under -= whole_.down[other];
      missed_beyond -= whole_.up_down[other];
      return missed_under.none() && missed_beyond.none();
    });
  };
  for (size_t end = under.find_first(); end != Bits::npos; end = under.find_next(end)) {
    if (!has_detours(end)) return true;
  }
  return false;
}

std::vector<LostPaths> UpDownReach::LostBy(const LostPorts& lost) const {
  // By switch: the hosts that keep their cables, and those that lose them but not their switch.
  std::vector<uint32_t> attached(graph_.switch_count());
  std::vector<uint32_t> detached(graph_.switch_count());
  std::vector<PortId> detached_hosts;
  for (const PortId host : graph_.topology().hosts()) {
    const NodeId at = graph_.SwitchOf(host);
    if (at == kNone || lost.HasSwitch(at)) continue;
    ++(lost.Has(host) ? detached : attached)[at];
    if (lost.Has(host)) detached_hosts.push_back(host);
  }
  const Reach left = ReachWithout(lost);
  std::vector<Bits> broken;
  std::vector<size_t> broken_count;
  for (const NodeId at : with_hosts_) {
    broken_count.push_back(broken.emplace_back(whole_.up_down[at] - left.up_down[at]).count());
  }

  std::vector<LostPaths> found;
  for (size_t i = 0; i < with_hosts_.size(); ++i) {
    const NodeId at = with_hosts_[i];
    LostPaths paths{.place = graph_.topology().PortOf(at, 0)};
    // Each two switches are put down to the one that has lost more, as it is nearer the cause.
    ForEachSet(broken[i], [&](size_t other) {
      const NodeId far = with_hosts_[other];
      if (attached[far] == 0) return;
      if (std::pair(broken_count[i], other) < std::pair(broken_count[other], i)) return;
      if (paths.far_hosts == 0) paths.far_example = far;
      paths.far_hosts += attached[far];
    });
    paths.pairs = 2 * paths.far_hosts * attached[at];
    if (paths.pairs > 0) found.push_back(paths);
  }
  for (const PortId host : detached_hosts) {
    LostPaths paths{.place = host, .far_example = graph_.SwitchOf(host)};
    ForEachSet(whole_.up_down[graph_.SwitchOf(host)], [&](size_t other) {
      paths.far_hosts += attached[with_hosts_[other]] + detached[with_hosts_[other]];
      paths.pairs += 2 * attached[with_hosts_[other]] + detached[with_hosts_[other]];
    });
    --paths.far_hosts;  // Itself.
    if (--paths.pairs > 0) found.push_back(paths);
  }
  return found;
}

}  // namespace ibverify
