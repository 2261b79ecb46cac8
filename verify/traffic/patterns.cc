#include "verify/traffic/patterns.h"

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <atomic>

#include "src/fabric/generate/random.h"
#include "verify/traffic/forwarder.h"

namespace ibverify {
namespace {

template <class Count>
void FindBusiest(const std::vector<Count>& loads, Round& round) {
  Count most = 0;
  for (const Count load : loads) most = std::max(most, load);
  round.congestion = most;
  if (most > 0) round.link = std::ranges::find(loads, most) - loads.begin();
}

std::vector<PortId> BusySlots(std::span<const PortId> slots) {
  std::vector<PortId> hosts(slots.begin(), slots.end());
  std::erase(hosts, kNone);
  std::ranges::sort(hosts);
  return hosts;
}

// The hosts of a run take turns to send to any one slot, by the same route. So
// that route is followed once, and counted for as many shifts as the run is long.
class ShiftSweep {
 public:
  ShiftSweep(const Fabric& fabric, std::span<const PortId> slots)
      : forwarder_(fabric, slots), slots_(slots) {
    for (uint32_t slot = 0; slot < slots.size(); ++slot) {
      hosts_.push_back(slots[slot] == kNone ? Forwarder::Host() : forwarder_.HostAt(slots[slot]));
      if (slots[slot] == kNone) continue;
      if (runs_.empty() || runs_.back().at != hosts_[slot].at || runs_.back().last + 1 != slot) {
        runs_.push_back({hosts_[slot].at, slot, 0});
      }
      runs_.back().last = slot;
      longest_ = std::max(longest_, ++runs_.back().size);
    }
  }

  // Fills in the rounds of the shifts from `first` up to `end`.
  void Sweep(int64_t first, int64_t end, std::vector<Round>& rounds) const {
    std::vector<uint16_t> loads(forwarder_.link_count());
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
        const bool lost = !forwarder_.Follow(run.at, hosts_[to], batch.links);
        for (const PortId link : std::span(batch.links).subspan(known)) ++loads[link];
        ++batch.flows, ++live.flows;
        batch.lost += lost, live.lost += lost;
      }
      if (shift >= first) FindBusiest(loads, rounds[shift - 1] = live);
    }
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

  const Forwarder forwarder_;
  std::span<const PortId> slots_;
  std::vector<Forwarder::Host> hosts_;
  std::vector<Run> runs_;
  uint32_t longest_ = 1;
};

Round Simultaneous(const Forwarder& forwarder, std::span<const Flow> flows) {
  Round round{.flows = flows.size()};
  std::vector<PortId> links;
  std::vector<size_t> ends;
  for (const Flow& flow : flows) {
    if (forwarder.Follow(forwarder.HostAt(flow.from).at, forwarder.HostAt(flow.to), links)) {
      ends.push_back(links.size());
    } else {
      ++round.lost;
    }
  }
  std::vector<uint32_t> loads(forwarder.link_count());
  for (const PortId link : links) ++loads[link];
  FindBusiest(loads, round);
  for (size_t i = 0; const size_t end : ends) {
    uint32_t sharers = 1;
    for (; i < end; ++i) sharers = std::max(sharers, loads[links[i]]);
    round.bandwidth += 1.0 / sharers;
  }
  return round;
}

}  // namespace

std::vector<PortId> Slots(const Fabric& fabric) {
  const std::span<const PortId> hosts = fabric.topology.hosts();
  return fabric.ca_order.empty() ? std::vector(hosts.begin(), hosts.end()) : fabric.ca_order;
}

std::vector<Round> Shifts(const Fabric& fabric, std::span<const PortId> slots) {
  constexpr size_t kShiftsPerTask = 512;
  if (slots.size() < 2) return {};
  const ShiftSweep sweep(fabric, slots);
  std::vector<Round> rounds(slots.size() - 1);
  tbb::parallel_for(size_t{1}, slots.size(), kShiftsPerTask, [&](size_t first) {
    sweep.Sweep(first, std::min(first + kShiftsPerTask, slots.size()), rounds);
  });
  return rounds;
}

std::vector<Round> Bisections(const Fabric& fabric, std::span<const PortId> slots, size_t rounds,
                              uint64_t seed) {
  const Forwarder forwarder(fabric);
  const std::vector<PortId> hosts = BusySlots(slots);
  std::vector<uint64_t> seeds(rounds);
  Random random(seed);
  for (uint64_t& own : seeds) own = random.Below(UINT64_MAX);
  std::vector<Round> results(rounds);
  tbb::parallel_for(size_t{0}, rounds, [&](size_t round) {
    const std::vector<PortId> drawn = Random(seeds[round]).Shuffled(hosts);
    std::vector<Flow> flows;
    for (size_t i = 0; i < drawn.size() / 2 * 2; ++i) flows.push_back({drawn[i], drawn[i ^ 1]});
    results[round] = Simultaneous(forwarder, flows);
  });
  return results;
}

Round AllToAll(const Fabric& fabric, std::span<const PortId> slots) {
  const Forwarder forwarder(fabric);
  std::vector<Forwarder::Host> hosts;
  for (const PortId host : BusySlots(slots)) hosts.push_back(forwarder.HostAt(host));
  std::ranges::stable_sort(hosts, {}, &Forwarder::Host::at);
  std::vector<std::span<const Forwarder::Host>> by_switch;
  for (auto first = hosts.begin(); first != hosts.end(); first += by_switch.back().size()) {
    by_switch.emplace_back(first,
                           std::ranges::upper_bound(hosts, first->at, {}, &Forwarder::Host::at));
  }
  Round round{.flows = hosts.size() * hosts.size() - hosts.size()};
  std::atomic<uint64_t> lost = 0;
  std::vector<uint32_t> loads(forwarder.link_count());
  tbb::enumerable_thread_specific<std::vector<uint32_t>> shares(loads);
  tbb::parallel_for(size_t{0}, by_switch.size(), [&](size_t index) {
    const std::span<const Forwarder::Host> sources = by_switch[index];
    std::vector<uint32_t>& share = shares.local();
    std::vector<PortId> links;
    uint64_t own_lost = 0;
    for (const Forwarder::Host& to : hosts) {
      const uint32_t senders = sources.size() - (to.at == sources[0].at);
      if (!forwarder.Follow(sources[0].at, to, links)) own_lost += senders;
      for (const PortId link : links) share[link] += senders;
      links.clear();
    }
    lost += own_lost;
  });
  for (const std::vector<uint32_t>& share : shares) {
    std::ranges::transform(loads, share, loads.begin(), std::plus<>());
  }
  round.lost = lost;
  FindBusiest(loads, round);
  return round;
}

Round Simultaneous(const Fabric& fabric, std::span<const Flow> flows) {
  return Simultaneous(Forwarder(fabric), flows);
}

}  // namespace ibverify
