// Traffic patterns on a fabric where each flow has one route.
#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <atomic>

#include "verify/traffic/link_weights.h"
#include "verify/traffic/pattern_engine.h"
#include "verify/traffic/static_routes.h"

namespace ibverify {
namespace {

class Engine : public PatternEngine {
 public:
  Engine(const Fabric& fabric, std::span<const PortId> slots)
      : routes_(fabric, slots), weights_(fabric.topology), slots_(slots) {
    for (uint32_t slot = 0; slot < slots.size(); ++slot) {
      hosts_.push_back(slots[slot] == kNone ? StaticRoutes::Host() : routes_.HostAt(slots[slot]));
      if (slots[slot] == kNone) continue;
      if (runs_.empty() || runs_.back().at != hosts_[slot].at || runs_.back().last + 1 != slot) {
        runs_.push_back({hosts_[slot].at, slot, 0});
      }
      runs_.back().last = slot;
      longest_ = std::max(longest_, ++runs_.back().size);
    }
  }

  // The hosts of a run take turns to send to any one slot, by the same route. So that route is
  // followed once, and counted for as many shifts as the run is long.
  void Shift(int64_t first, int64_t end, std::vector<Round>& rounds) const override {
    std::vector<uint16_t> loads(routes_.link_count());
    std::vector<Batch> ending(longest_ + 1);
    Round live;
    const int64_t slots = slots_.size();
    for (int64_t shift = first - longest_ + 1; shift < end; ++shift) {
      std::rotate(ending.begin(), ending.begin() + 1, ending.end());
      Batch& ended = ending.front();
      for (const PortId link : ended.links) --loads[link];
      ended.links.clear();
      live.flows -= std::exchange(ended.flows, 0);
      live.lost -= std::exchange(ended.lost, 0);
      const uint32_t offset = (shift + slots) % slots;
      for (const Run& run : runs_) {
        const uint32_t to = run.last + offset - (run.last + offset >= slots ? slots : 0);
        if (slots_[to] == kNone) continue;
        Batch& batch = ending[run.size];
        const size_t known = batch.links.size();
        const bool lost = !routes_.Follow(run.at, hosts_[to], batch.links);
        for (const PortId link : std::span(batch.links).subspan(known)) ++loads[link];
        ++batch.flows, ++live.flows;
        batch.lost += lost, live.lost += lost;
      }
      if (shift >= first) weights_.FindBusiest<uint16_t>(loads, 1, rounds[shift - 1] = live);
    }
  }

  Round Simultaneous(std::span<const Flow> flows) const override {
    Round round{.flows = flows.size()};
    std::vector<PortId> links;
    std::vector<size_t> ends;
    for (const Flow& flow : flows) {
      if (routes_.Follow(routes_.HostAt(flow.from).at, routes_.HostAt(flow.to), links)) {
        ends.push_back(links.size());
      } else {
        ++round.lost;
      }
    }
    std::vector<uint32_t> loads(routes_.link_count());
    for (const PortId link : links) ++loads[link];
    weights_.FindBusiest<uint32_t>(loads, 1, round);
    for (size_t i = 0; const size_t end : ends) {
      double sharers = 1;
      for (; i < end; ++i) sharers = std::max(sharers, loads[links[i]] * weights_.Of(links[i]));
      round.bandwidth += 1.0 / sharers;
    }
    return round;
  }

  Round AllToAll() const override {
    std::vector<StaticRoutes::Host> hosts = hosts_;
    std::ranges::stable_sort(hosts, {}, &StaticRoutes::Host::at);
    std::vector<std::span<const StaticRoutes::Host>> by_switch;
    for (auto first = hosts.begin(); first != hosts.end(); first += by_switch.back().size()) {
      by_switch.emplace_back(
          first, std::ranges::upper_bound(hosts, first->at, {}, &StaticRoutes::Host::at));
    }
    Round round{.flows = hosts.size() * hosts.size() - hosts.size()};
    std::atomic<uint64_t> lost = 0;
    std::vector<uint32_t> loads(routes_.link_count());
    tbb::enumerable_thread_specific<std::vector<uint32_t>> shares(loads);
    tbb::parallel_for(size_t{0}, by_switch.size(), [&](size_t index) {
      const std::span<const StaticRoutes::Host> sources = by_switch[index];
      std::vector<uint32_t>& share = shares.local();
      std::vector<PortId> links;
      uint64_t own_lost = 0;
      for (const StaticRoutes::Host& to : hosts) {
        const uint32_t senders = sources.size() - (to.at == sources[0].at);
        if (!routes_.Follow(sources[0].at, to, links)) own_lost += senders;
        for (const PortId link : links) share[link] += senders;
        links.clear();
      }
      lost += own_lost;
    });
    for (const std::vector<uint32_t>& share : shares) {
      std::ranges::transform(loads, share, loads.begin(), std::plus<>());
    }
    round.lost = lost;
    weights_.FindBusiest<uint32_t>(loads, 1, round);
    return round;
  }

 private:
  struct Run {
    NodeId at;
    uint32_t last;
    uint32_t size;
  };
  // The flows that end in one shift.
  struct Batch {
    std::vector<PortId> links;
    uint64_t flows = 0;
    uint64_t lost = 0;
  };

  const StaticRoutes routes_;
  const LinkWeights weights_;
  std::span<const PortId> slots_;
  std::vector<StaticRoutes::Host> hosts_;
  std::vector<Run> runs_;
  uint32_t longest_ = 1;
};

}  // namespace

std::unique_ptr<PatternEngine> StaticEngine(const Fabric& fabric, std::span<const PortId> slots) {
  return std::make_unique<Engine>(fabric, slots);
}

}  // namespace ibverify
