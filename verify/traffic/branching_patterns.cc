// Traffic patterns on a fabric where a flow may take several branches.
#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_reduce.h>

#include <numeric>

#include "verify/traffic/flow_spreader.h"
#include "verify/traffic/pattern_engine.h"

namespace ibverify {
namespace {

// What some flows add up to. A difference between two patterns may be negative.
struct Loads {
  explicit Loads(size_t links) : by_link(links) {}

  void Add(const Loads& more) {
    flows += more.flows;
    lost += more.lost;
    AddTo<double>(by_link, more.by_link);
  }

  std::vector<double> by_link;
  int64_t flows = 0;
  int64_t lost = 0;
};

// The places of the inflows, with those of one graph together. Graphs are in the order in which
// they first come, as the order of additions must not depend on addresses.
std::vector<uint32_t> OrderByGraph(std::span<const Inflow> inflows) {
  absl::flat_hash_map<const FlowGraph*, uint32_t> numbers;
  std::vector<uint32_t> number_of;
  for (const Inflow& inflow : inflows) {
    number_of.push_back(numbers.try_emplace(inflow.graph, numbers.size()).first->second);
  }
  std::vector<uint32_t> order(inflows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](uint32_t place) { return number_of[place]; });
  return order;
}

std::vector<Inflow> InOrder(std::span<const Inflow> inflows, std::span<const uint32_t> order) {
  std::vector<Inflow> ordered;
  for (const uint32_t place : order) ordered.push_back(inflows[place]);
  return ordered;
}

// Gathers flows, and then puts them on the links all at once.
class Batch {
 public:
  Batch(const FlowGraphs& graphs, Loads& loads) : graphs_(graphs), loads_(loads) {}

  // A flow to kNone is none.
  void Add(Flow flow, int64_t count) {
    if (flow.to == kNone) return;
    loads_.flows += count;
    if (!graphs_.Enter(flow, count, inflows_)) loads_.lost += count;
  }
  void Spread() {
    spreader_.Spread(InOrder(inflows_, OrderByGraph(inflows_)), loads_.by_link);
    inflows_.clear();
  }

 private:
  const FlowGraphs& graphs_;
  Loads& loads_;
  std::vector<Inflow> inflows_;
  FlowSpreader spreader_;
};

std::vector<PortId> WithoutIdle(std::span<const PortId> slots) {
  std::vector<PortId> hosts(slots.begin(), slots.end());
  std::erase(hosts, kNone);
  return hosts;
}

class Engine : public PatternEngine {
 public:
  Engine(const Fabric& fabric, std::span<const PortId> slots)
      : slots_(slots),
        link_count_(fabric.topology.switch_port_count()),
        weights_(fabric.topology),
        graphs_(fabric, WithoutIdle(slots)),
        runs_(RunsOf(slots, [&](PortId host) { return graphs_.kinds().AsSource(host); })) {
    for (const PortId host : slots) {
      kind_of_slot_.push_back(host == kNone ? kNone : graphs_.kinds().AsDestination(host));
    }
  }

  // From one shift to the next, a run of like sources gains one destination and loses one. While
  // those stay of the same kinds, every link's load changes by the same amount in each shift.
  void Shift(size_t first, size_t end, std::vector<Round>& rounds) const override {
    Loads loads(link_count_);
    Loads change(link_count_);
    Batch at_first(graphs_, loads);
    Batch changes(graphs_, change);
    for (const SlotRun& run : runs_) {
      const PortId source = slots_[run.first];
      for (size_t slot = run.first; slot < run.end; ++slot) {
        at_first.Add({source, HostIn(slot + first)}, 1);
      }
      changes.Add({source, HostIn(run.end + first)}, 1);
      changes.Add({source, HostIn(run.first + first)}, -1);
    }
    at_first.Spread();
    for (size_t shift = first; shift < end; ++shift) {
      rounds[shift - 1] = RoundOf(loads);
      changes.Spread();
      loads.Add(change);
      for (const SlotRun& run : runs_) {
        MoveOn(slots_[run.first], run.end + shift, 1, changes);
        MoveOn(slots_[run.first], run.first + shift, -1, changes);
      }
    }
  }

  Round Simultaneous(std::span<const Flow> flows) const override {
    Loads loads(link_count_);
    loads.flows = flows.size();
    std::vector<Inflow> inflows;
    std::vector<uint32_t> flow_of;  // By inflow.
    for (size_t i = 0; i < flows.size(); ++i) {
      loads.lost += !graphs_.Enter(flows[i], 1, inflows);
      flow_of.resize(inflows.size(), i);
    }
    const std::vector<uint32_t> order = OrderByGraph(inflows);
    inflows = InOrder(inflows, order);
    FlowSpreader().Spread(inflows, loads.by_link);

    const std::vector<double> bottlenecks = Bottlenecks(inflows, loads.by_link, weights_);
    std::vector<double> bandwidths(flows.size());
    for (const uint32_t flow : flow_of) bandwidths[flow] = 1;
    for (size_t i = 0; i < order.size(); ++i) {
      double& bandwidth = bandwidths[flow_of[order[i]]];
      bandwidth = std::min(bandwidth, 1 / std::max(1.0, bottlenecks[i]));
    }
    Round round = RoundOf(loads);
    round.bandwidth = std::accumulate(bandwidths.begin(), bandwidths.end(), 0.0);
    return round;
  }

  // No slot is idle.
  Round AllToAll() const {
    constexpr size_t kKindsPerTask = 128;
    const HostKinds& kinds = graphs_.kinds();
    std::vector<int64_t> senders(kinds.sources().size());
    std::vector<std::vector<PortId>> targets(kinds.destinations().size());
    for (const PortId host : slots_) {
      ++senders[kinds.AsSource(host)];
      targets[kinds.AsDestination(host)].push_back(host);
    }
    const auto add_kinds = [&](const tbb::blocked_range<size_t>& range, Loads loads) {
      Batch batch(graphs_, loads);
      for (const std::vector<PortId>& hosts :
           std::span(targets).subspan(range.begin(), range.size())) {
        for (size_t kind = 0; kind < senders.size(); ++kind) {
          batch.Add({kinds.sources()[kind], hosts.front()}, senders[kind] * std::ssize(hosts));
        }
        for (const PortId host : hosts) batch.Add({host, host}, -1);
        batch.Spread();
      }
      return loads;
    };
    return RoundOf(tbb::parallel_deterministic_reduce(
        tbb::blocked_range<size_t>(0, targets.size(), kKindsPerTask), Loads(link_count_), add_kinds,
        [](Loads sum, const Loads& more) {
          sum.Add(more);
          return sum;
        }));
  }

 private:
  PortId HostIn(size_t slot) const { return slots_[slot % slots_.size()]; }

  // Sends the flows that went to `slot` to the next slot instead.
  void MoveOn(PortId source, size_t slot, int64_t flows, Batch& batch) const {
    const uint32_t from = static_cast<uint32_t>(slot) % static_cast<uint32_t>(slots_.size());
    const uint32_t to = from + 1 == slots_.size() ? 0 : from + 1;
    if (kind_of_slot_[from] == kind_of_slot_[to]) return;
    batch.Add({source, slots_[from]}, -flows);
    batch.Add({source, slots_[to]}, flows);
  }

  Round RoundOf(const Loads& loads) const {
    Round round{.flows = static_cast<uint64_t>(loads.flows),
                .lost = static_cast<uint64_t>(loads.lost)};
    weights_.FindBusiest<double>(loads.by_link, round);
    return round;
  }

  std::span<const PortId> slots_;
  size_t link_count_;
  LinkWeights weights_;
  FlowGraphs graphs_;
  std::vector<SlotRun> runs_;
  std::vector<uint32_t> kind_of_slot_;  // As a destination; kNone for an idle slot.
};

}  // namespace

std::unique_ptr<PatternEngine> BranchingEngine(const Fabric& fabric,
                                               std::span<const PortId> slots) {
  return std::make_unique<Engine>(fabric, slots);
}

Round BranchingAllToAll(const Fabric& fabric, std::span<const PortId> hosts) {
  return Engine(fabric, hosts).AllToAll();
}

}  // namespace ibverify
