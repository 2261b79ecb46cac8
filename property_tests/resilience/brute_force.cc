#include "property_tests/resilience/brute_force.h"

#include <algorithm>
#include <functional>
#include <map>

#include "verify/forwarding/levels.h"

namespace ibverify {
namespace {

using Switches = std::set<NodeId>;
using Step = std::function<bool(NodeId from, NodeId to)>;

// kNone for a port whose link does not work or leads to no switch.
NodeId SwitchBehind(const Topology& topology, PortId port) {
  const bool leads = topology.CarriesData(port) && topology.IsSwitch(topology.Neighbour(port));
  return leads ? topology.Neighbour(port) : kNone;
}

Switches Flood(const Topology& topology, Switches reached, const Step& allowed) {
  for (std::vector<NodeId> pending(reached.begin(), reached.end()); !pending.empty();) {
    const NodeId at = pending.back();
    pending.pop_back();
    for (const Port& port : topology.PortsOf(at)) {
      const NodeId next = SwitchBehind(topology, topology.PortOf(at, port.number));
      if (next != kNone && allowed(at, next) && reached.insert(next).second)
        pending.push_back(next);
    }
  }
  return reached;
}

class Removal {
 public:
  Removal(const Fabric& fabric, const Loss& loss)
      : fabric_(fabric),
        before_(fabric.topology),
        lost_(loss.switches.begin(), loss.switches.end()),
        levels_(SwitchGraph(before_)) {
    std::vector<PortId> ends = loss.cables;
    for (PortId id = 0; id < before_.switch_port_count(); ++id) {
      if (before_.port(id).cabled() && lost_.contains(before_.port(id).node)) ends.push_back(id);
    }
    after_ = before_.Unplugged(ends);
    for (const PortId host : before_.hosts()) {
      const NodeId at = SwitchBehind(before_, host);
      if (at != kNone) with_hosts_.insert(at);
      if (at != kNone && !lost_.contains(at)) hosts_.push_back(host);
    }
  }

  uint64_t HostsCutOff() const {
    const Step any = [](NodeId, NodeId) { return true; };
    std::map<Switches, uint64_t> largest;  // By the part that it was in.
    for (const NodeId at : with_hosts_) {
      const Switches piece = Flood(after_, {at}, any);
      uint64_t& most = largest[Flood(before_, {at}, any)];
      most = std::max<uint64_t>(most, std::ranges::count_if(hosts_, [&](PortId host) {
                                  return piece.contains(SwitchBehind(after_, host));
                                }));
    }
    uint64_t cut_off = hosts_.size();
    for (const auto& [part, hosts] : largest) cut_off -= hosts;
    return cut_off;
  }

  std::optional<uint64_t> PairsWithoutUpDown() const {
    if (!levels_.is_tree()) return std::nullopt;
    uint64_t pairs = 0;
    for (const PortId from : hosts_) {
      const Switches had = UpThenDown(before_, from);
      const Switches has = UpThenDown(after_, from);
      pairs += std::ranges::count_if(hosts_, [&](PortId to) {
        return to != from && had.contains(SwitchBehind(before_, to)) &&
               !has.contains(SwitchBehind(after_, to));
      });
    }
    return pairs;
  }

  std::optional<double> WorstShare() const {
    const unsigned top = levels_.is_tree() ? levels_.highest() : 0;
    std::optional<double> worst;
    for (const NodeId at : with_hosts_) {
      for (unsigned level = levels_.is_tree() ? levels_.Of(at) : 0; level <= top; ++level) {
        const Switches pod = levels_.is_tree() ? Pod(at, level) : Switches{at};
        if (levels_.is_tree() && WithHosts(pod) == WithHosts(Pod(at, top))) continue;
        if (Bandwidth(before_, pod, level) == 0) continue;
        const double share = Bandwidth(after_, pod, level) / Bandwidth(before_, pod, level);
        worst = std::min(worst.value_or(1), lost_.contains(at) ? 1 : share);
      }
    }
    return worst;
  }

  void WalkEveryPair(TrueEffect& effect) const {
    for (const PortId from : hosts_) {
      for (const PortId to : hosts_) {
        for (unsigned offset = 0; offset < before_.port(to).lid_count() && from != to; ++offset) {
          const std::set<PortId> places = LossesOnTheWay(from, to, before_.port(to).lid + offset);
          ++effect.pairs;
          effect.pairs_interrupted += !places.empty();
          for (const PortId place : places) {
            TrueEffect::Crossing& crossing = effect.crossings[place];
            ++crossing.pairs;
            crossing.senders.insert(before_.node(before_.port(from).node).description);
            crossing.receivers.insert(before_.node(before_.port(to).node).description);
          }
        }
      }
    }
  }

 private:
  Switches UpThenDown(const Topology& topology, PortId host) const {
    if (SwitchBehind(topology, host) == kNone) return {};
    const Switches above = Flood(topology, {SwitchBehind(topology, host)},
                                 [&](NodeId a, NodeId b) { return levels_.Of(b) > levels_.Of(a); });
    return Flood(topology, above,
                 [&](NodeId a, NodeId b) { return levels_.Of(b) < levels_.Of(a); });
  }

  Switches Pod(NodeId at, unsigned level) const {
    return Flood(before_, {at}, [&](NodeId a, NodeId b) {
      return levels_.Of(a) != levels_.Of(b) && levels_.Of(b) <= level;
    });
  }

  Switches WithHosts(Switches switches) const {
    std::erase_if(switches, [&](NodeId at) { return !with_hosts_.contains(at); });
    return switches;
  }

  // In lanes, as all links have one speed.
  double Bandwidth(const Topology& topology, const Switches& pod, unsigned level) const {
    double lanes = 0;
    for (PortId id = 0; id < topology.switch_port_count(); ++id) {
      const NodeId far = SwitchBehind(topology, id);
      if (!pod.contains(topology.port(id).node) || far == kNone || pod.contains(far)) continue;
      if (!levels_.is_tree() || levels_.Of(far) > level) lanes += topology.port(id).rate.lanes;
    }
    return lanes;
  }

  std::set<PortId> LossesOnTheWay(PortId from, PortId to, Lid lid) const {
    std::set<PortId> exits{before_.port(to).peer};
    Follow(from, lid, exits);
    std::set<PortId> places;
    for (const PortId exit : exits) {
      if (lost_.contains(before_.Neighbour(exit))) {
        places.insert(before_.PortOf(before_.Neighbour(exit), 0));
      } else if (!after_.port(exit).cabled() && !lost_.contains(before_.port(exit).node)) {
        places.insert(exit);
      }
    }
    return places;
  }

  // Adds the ports by which any branch of a packet that leaves by `exit` goes on to a switch.
  void Follow(PortId exit, Lid lid, std::set<PortId>& exits) const {
    const NodeId at = exit == kNone ? kNone : SwitchBehind(before_, exit);
    if (at == kNone || !exits.insert(exit).second) return;
    PortNumSet ports;
    if (!fabric_.groups.empty()) ports = fabric_.groups[at].Ports(fabric_.groups[at].GroupOf(lid));
    ports.Add(fabric_.unicast->Get(at, lid));
    ports.Remove(before_.port(before_.port(exit).peer).number);  // That branch has looped.
    ports.ForEach([&](PortNum port) { Follow(before_.PortOf(at, port), lid, exits); });
  }

  const Fabric& fabric_;
  const Topology& before_;
  Topology after_;
  const Switches lost_;
  const Levels levels_;
  Switches with_hosts_;
  std::vector<PortId> hosts_;  // On working links to switches that stay.
};

}  // namespace

TrueEffect RemoveAndSearch(const Fabric& fabric, const Loss& loss) {
  const Removal removal(fabric, loss);
  TrueEffect effect{.hosts_cut_off = removal.HostsCutOff(),
                    .pairs_without_up_down = removal.PairsWithoutUpDown(),
                    .worst_share = removal.WorstShare()};
  removal.WalkEveryPair(effect);
  return effect;
}

}  // namespace ibverify
