// Traffic patterns on a fabric where each flow has one route.
#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <map>

#include "verify/forwarding/route_tree.h"
#include "verify/traffic/link_weights.h"
#include "verify/traffic/pattern_engine.h"
#include "verify/traffic/static_routes.h"

namespace ibverify {
namespace {

class Engine : public PatternEngine {
 public:
  Engine(const Fabric& fabric, std::span<const PortId> slots)
      : routes_(fabric, slots), weights_(fabric.topology), slots_(slots) {
    for (const SlotRun& run : RunsOf(slots, [&](PortId host) { return routes_.HostAt(host).at; })) {
      runs_by_size_[run.end - run.first].push_back(
          {routes_.HostAt(slots[run.first]).at, run.end - 1});
    }
  }

  // The hosts of a run take turns to send to any one slot, by the same route. So that route is
  // followed once, and counted for as many shifts as the run is long.
  void Shift(size_t first, size_t end, std::vector<Round>& rounds) const override {
    const size_t longest = runs_by_size_.empty() ? 1 : runs_by_size_.rbegin()->first;
    // A link carries at most one flow from each host, and LIDs allow no more hosts than this holds.
    std::vector<uint16_t> loads(routes_.link_count());
    std::vector<Batch> ending(longest + 1);  // By the shifts that they have left.
    StaticRoutes::Flows flows;
    Round live;
    // Counted from a whole turn earlier, so that the shifts before `first` are not negative.
    const size_t turn = slots_.size();
    for (size_t shift = turn + first - longest + 1; shift < turn + end; ++shift) {
      std::rotate(ending.begin(), ending.begin() + 1, ending.end());
      Batch& ended = ending.front();
      for (const PortId link : ended.links) --loads[link];
      ended.links.clear();
      live.flows -= std::exchange(ended.flows, 0);
      live.lost -= std::exchange(ended.lost, 0);
      for (const auto& [size, runs] : runs_by_size_) {
        AddFlows(runs, shift % turn, flows);
        routes_.Follow(flows);
        Batch& batch = ending[size];
        batch.flows += flows.lost.size(), live.flows += flows.lost.size();
        batch.lost += flows.lost_count, live.lost += flows.lost_count;
        batch.links.resize(batch.links.size() + flows.hops.size());
        auto link = batch.links.end() - flows.hops.size();
        for (const auto& hop : flows.hops) ++loads[*link++ = hop.link];
      }
      if (shift < turn + first) continue;
      weights_.FindBusiest<uint16_t>(loads, rounds[shift - turn - 1] = live);
    }
  }

  Round Simultaneous(std::span<const Flow> given) const override {
    StaticRoutes::Flows flows;
    for (const Flow& flow : given) flows.Add(routes_.HostAt(flow.from).at, routes_.HostAt(flow.to));
    routes_.Follow(flows);
    Round round{.flows = given.size(), .lost = flows.lost_count};
    std::vector<uint32_t> loads(routes_.link_count());
    for (const auto& hop : flows.hops) ++loads[hop.link];
    weights_.FindBusiest<uint32_t>(loads, round);
    std::vector<double> sharers(given.size(), 1);
    for (const auto [link, flow] : flows.hops) {
      sharers[flow] = std::max(sharers[flow], loads[link] * weights_.Of(link));
    }
    for (size_t flow = 0; flow < given.size(); ++flow) {
      if (!flows.lost[flow]) round.bandwidth += 1 / sharers[flow];
    }
    return round;
  }

 private:
  struct Senders {
    NodeId at;
    uint32_t last_slot;
  };
  // The flows that end in one shift.
  struct Batch {
    std::vector<PortId> links;
    uint64_t flows = 0;
    uint64_t lost = 0;
  };

  void AddFlows(std::span<const Senders> runs, size_t shift, StaticRoutes::Flows& flows) const {
    for (const Senders& run : runs) {
      const size_t slot = run.last_slot + shift;
      const PortId to = slots_[slot < slots_.size() ? slot : slot - slots_.size()];
      if (to != kNone) flows.Add(run.at, routes_.HostAt(to));
    }
  }

  const StaticRoutes routes_;
  const LinkWeights weights_;
  std::span<const PortId> slots_;
  std::map<size_t, std::vector<Senders>> runs_by_size_;
};

// For one thread. Adds up the flows from all hosts to one destination after another.
class Gatherer {
 public:
  Gatherer(const Forwarding& forwarding, const std::map<NodeId, uint32_t>& senders)
      : forwarding_(forwarding),
        senders_(senders.begin(), senders.end()),
        tree_(forwarding),
        loads_(forwarding.topology().switch_port_count()) {}

  void Add(PortId host) {
    const NodeId home = HomeSwitch(forwarding_.graph(), host);
    tree_.SetDestination(forwarding_.DestinationAt(host, forwarding_.topology().port(host).lid));
    for (const auto& [at, count] : senders_) {
      RouteTree::Step& step = tree_.From(at);
      if (step.blame) continue;
      step.pairs = count - (at == home);
      arriving_ += step.pairs;
    }
    const std::span<const NodeId> order = tree_.order();
    for (auto at = order.rbegin(); at != order.rend(); ++at) {
      const RouteTree::Step& step = tree_[*at];
      if (step.next == kNone) continue;
      loads_[step.exit] += step.pairs;
      tree_[step.next].pairs += step.pairs;
    }
  }

  uint64_t arriving() const { return arriving_; }
  std::span<const uint32_t> loads() const { return loads_; }

 private:
  const Forwarding& forwarding_;
  std::vector<std::pair<NodeId, uint32_t>> senders_;
  RouteTree tree_;
  std::vector<uint32_t> loads_;
  uint64_t arriving_ = 0;
};

}  // namespace

std::unique_ptr<PatternEngine> StaticEngine(const Fabric& fabric, std::span<const PortId> slots) {
  return std::make_unique<Engine>(fabric, slots);
}

Round StaticAllToAll(const Fabric& fabric, std::span<const PortId> hosts) {
  const Forwarding forwarding(fabric);
  std::map<NodeId, uint32_t> senders;
  std::vector<PortId> reachable;
  for (const PortId host : hosts) {
    const NodeId at = HomeSwitch(forwarding.graph(), host);
    if (at == kNone) continue;
    ++senders[at];
    reachable.push_back(host);
  }
  // RouteTree is quickest where each LID is close to the last.
  std::ranges::sort(reachable, {}, [&](PortId host) { return fabric.topology.port(host).lid; });
  tbb::enumerable_thread_specific<Gatherer> gatherers(std::cref(forwarding), std::cref(senders));
  tbb::parallel_for(size_t{0}, reachable.size(),
                    [&](size_t index) { gatherers.local().Add(reachable[index]); });

  Round round{.flows = hosts.size() * hosts.size() - hosts.size()};
  round.lost = round.flows;
  std::vector<uint32_t> loads(fabric.topology.switch_port_count());
  for (const Gatherer& each : gatherers) {
    round.lost -= each.arriving();
    AddTo<uint32_t>(loads, each.loads());
  }
  LinkWeights(fabric.topology).FindBusiest<uint32_t>(loads, round);
  return round;
}

}  // namespace ibverify
