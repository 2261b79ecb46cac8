// Traffic patterns on a fabric where a flow may take several branches.
#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>

#include <deque>
#include <map>

#include "verify/traffic/flow_spreader.h"
#include "verify/traffic/link_weights.h"
#include "verify/traffic/pattern_engine.h"

namespace ibverify {
namespace {

// What some flows add up to.
struct Loads {
  explicit Loads(size_t links) : by_link(links) {}

  void Add(const Spread& spread, int64_t times) {
    flows += times;
    lost += spread.lost ? times : 0;
    for (const auto [link, amount] : spread.shares) by_link[link] += amount * times;
  }
  void Add(const Loads& more) {
    flows += more.flows;
    lost += more.lost;
    std::ranges::transform(by_link, more.by_link, by_link.begin(), std::plus());
  }

  std::vector<int64_t> by_link;
  int64_t flows = 0;
  int64_t lost = 0;
};

// One flow, and how many like it there are.
struct Flows {
  Flow example;
  uint64_t count = 0;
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
        kinds_(fabric, WithoutIdle(slots)),
        spreaders_(std::cref(kinds_)) {
    for (uint32_t slot = 0; slot < slots.size(); ++slot) {
      if (slots[slot] == kNone) continue;
      if (runs_.empty() || runs_.back().last + 1 != slot ||
          kinds_.AsSource(slots[slot - 1]) != kinds_.AsSource(slots[slot])) {
        runs_.emplace_back();
      }
      runs_.back().last = slot;
      longest_ = std::max(longest_, ++runs_.back().size);
    }
  }

  // From one shift to the next, a run of like sources gains one destination and loses one. While
  // those stay of the same kinds, every link's load changes by the same amount in each shift.
  void Shift(int64_t first, int64_t end, std::vector<Round>& rounds) const override {
    Loads loads(link_count_);
    Loads change(link_count_);
    std::vector<Window> windows(runs_.size());
    const int64_t slots = slots_.size();
    const int64_t start = first - longest_ + 1;
    for (int64_t shift = start; shift < end; ++shift) {
      for (size_t i = 0; i < runs_.size(); ++i) {
        const Run& run = runs_[i];
        Gain({slots_[run.last], slots_[(run.last + shift + slots) % slots]}, windows[i], change);
        if (shift - start >= run.size) Lose(windows[i], change);
      }
      loads.Add(change);
      if (shift >= first) rounds[shift - 1] = RoundOf(loads);
    }
  }

  Round Simultaneous(std::span<const Flow> flows) const override {
    // By destination first, as flows to one share the work of following their branches.
    std::map<std::pair<uint32_t, uint32_t>, Flows> alike;
    for (const Flow& flow : flows) {
      const std::pair kinds(kinds_.AsDestination(flow.to), kinds_.AsSource(flow.from));
      ++alike.try_emplace(kinds, Flows{flow}).first->second.count;
    }
    FlowSpreader& spreader = spreaders_.local();
    Loads loads(link_count_);
    for (const auto& [kinds, each] : alike) loads.Add(*spreader.Of(each.example), each.count);
    Round round = RoundOf(loads);
    for (const auto& [kinds, each] : alike) {
      const std::shared_ptr<const Spread> spread = spreader.Of(each.example);
      double sharers = 1;
      for (const auto [link, amount] : spread->shares) {
        sharers = std::max(sharers, loads.by_link[link] * weights_.Of(link) / Spread::kWhole);
      }
      if (!spread->lost) round.bandwidth += each.count / sharers;
    }
    return round;
  }

  Round AllToAll() const override {
    std::map<uint32_t, Flows> sources;
    std::vector<std::vector<PortId>> by_kind;
    for (const PortId host : slots_) {
      ++sources.try_emplace(kinds_.AsSource(host), Flows{{host, kNone}}).first->second.count;
      by_kind.resize(std::max<size_t>(by_kind.size(), kinds_.AsDestination(host) + 1));
      by_kind[kinds_.AsDestination(host)].push_back(host);
    }
    tbb::enumerable_thread_specific<Loads> by_thread(link_count_);
    tbb::parallel_for(size_t{0}, by_kind.size(), [&](size_t index) {
      const std::vector<PortId>& targets = by_kind[index];
      if (targets.empty()) return;
      FlowSpreader& spreader = spreaders_.local();
      for (const auto& [kind, each] : sources) {
        const uint32_t source_kind = kind;
        const uint64_t to_themselves = std::ranges::count_if(
            targets, [&](PortId host) { return kinds_.AsSource(host) == source_kind; });
        by_thread.local().Add(*spreader.Of({each.example.from, targets.front()}),
                              each.count * targets.size() - to_themselves);
      }
    });
    Loads loads(link_count_);
    for (const Loads& some : by_thread) loads.Add(some);
    return RoundOf(loads);
  }

 private:
  // Consecutive slots whose hosts are of one kind as sources.
  struct Run {
    uint32_t last = 0;
    uint32_t size = 0;
  };
  // The destinations of a run, oldest first, with those of one kind together.
  struct Window {
    struct Part {
      uint32_t kind;                         // kNone for idle slots...
      std::shared_ptr<const Spread> spread;  // ...which have none.
      uint32_t count = 0;
    };
    std::deque<Part> parts;
    bool losing = false;  // The first part is being taken away, a flow in each shift.
  };

  static void Add(const Window::Part& part, int64_t times, Loads& change) {
    if (part.spread != nullptr) change.Add(*part.spread, times);
  }

  void Gain(Flow flow, Window& window, Loads& change) const {
    const uint32_t kind = flow.to == kNone ? kNone : kinds_.AsDestination(flow.to);
    if (window.parts.empty() || window.parts.back().kind != kind) {
      if (!window.parts.empty()) Add(window.parts.back(), -1, change);
      window.parts.push_back({kind, kind == kNone ? nullptr : spreaders_.local().Of(flow)});
      Add(window.parts.back(), 1, change);
    }
    ++window.parts.back().count;
  }

  static void Lose(Window& window, Loads& change) {
    if (window.parts.front().count == 0) {
      Add(window.parts.front(), 1, change);
      window.parts.pop_front();
      window.losing = false;
    }
    if (!std::exchange(window.losing, true)) Add(window.parts.front(), -1, change);
    --window.parts.front().count;
  }

  Round RoundOf(const Loads& loads) const {
    Round round{.flows = static_cast<uint64_t>(loads.flows),
                .lost = static_cast<uint64_t>(loads.lost)};
    weights_.FindBusiest<int64_t>(loads.by_link, Spread::kWhole, round);
    return round;
  }

  std::span<const PortId> slots_;
  size_t link_count_;
  LinkWeights weights_;
  HostKinds kinds_;
  mutable tbb::enumerable_thread_specific<FlowSpreader> spreaders_;
  std::vector<Run> runs_;
  uint32_t longest_ = 1;
};

}  // namespace

std::unique_ptr<PatternEngine> BranchingEngine(const Fabric& fabric,
                                               std::span<const PortId> slots) {
  return std::make_unique<Engine>(fabric, slots);
}

}  // namespace ibverify
