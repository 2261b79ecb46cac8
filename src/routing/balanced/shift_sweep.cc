#include "src/routing/balanced/shift_sweep.h"

#include <algorithm>
#include <bit>

#include "src/routing/balanced/path_search.h"
#include "src/routing/tree/parallel.h"

namespace ibverify::routing {
namespace {

constexpr uint32_t kWindow = SlotBits::kWordBits;

// The slots whose hosts send up through one switch lie between these.
struct Senders {
  uint32_t first;
  uint32_t end;
};

// By switch. Only those with a parent that carries traffic between leaves have any.
std::vector<Senders> SendersThroughEach(const Flows& flows) {
  const Tree& tree = flows.tree();
  const Senders none{flows.slots(), 0};
  std::vector<Senders> senders(tree.size(), none);
  for (const Run& source : flows.sources()) senders[source.at] = {source.first, source.end()};
  for (int level = 0; level < tree.level_count(); ++level) {
    for (const NodeId at : tree.switches(level)) {
      bool sends_up = false;
      for (const PortGroup& group : tree.up(at)) {
        Senders& above = senders[group.far];
        above = {std::min(above.first, senders[at].first), std::max(above.end, senders[at].end)};
        sends_up |= tree.Carries(group.far);
      }
      if (!sends_up) senders[at] = none;
    }
  }
  return senders;
}

// What the sweeps of one set of routes share.
struct Job {
  const Flows& flows;
  const Survey& survey;
  const LinkTable& table;
  const SlotRoutes& usual;  // Has the first port that wins a near tie.
  SlotRoutes& routes;
  uint32_t limit;
  std::vector<Senders> senders;
};

uint32_t LongestRun(const Flows& flows) {
  return std::ranges::max(flows.sources(), {}, &Run::size).size;
}

// Two sweeps that run at once must not share a cache line.
class alignas(64) Sweep {
 public:
  // A sweep that goes backwards meets each flow in its last shift, not its first.
  Sweep(const Job& job, LinkLoads loads, bool backwards)
      : job_(job),
        flows_(job.flows),
        tree_(job.flows.tree()),
        backwards_(backwards),
        loads_(std::move(loads)),
        search_(flows_, job.table, loads_, job.routes),
        leaving_(std::bit_ceil(LongestRun(flows_) + 1)) {}

  // Sweeps the shifts from `first` to below `end`, in its own direction. Flows that
  // start in shift `placed_from` or later have their paths already.
  void Cover(uint32_t first, uint32_t end, uint32_t placed_from = UINT32_MAX) {
    std::vector<Strip> windows = Strips(first, end, kWindow);
    if (backwards_) std::ranges::reverse(windows);
    for (const auto [lowest, count] : windows) {
      ListFlows(lowest, count);
      if (job_.survey.broken_count > flows_.slots() * size_t{16}) FetchNewEntries(lowest);
      for (uint32_t step = 0; step < count; ++step) {
        const uint32_t i = backwards_ ? count - 1 - step : step;
        BeginShift(lowest + i, placed_from);
        for (size_t next = 2; const Run* source : met_[i]) {
          if (next < met_[i].size()) FetchFirstEntries(*met_[i][next++], lowest + i);
          const bool placed = backwards_ && lowest + i + 1 - source->size >= placed_from;
          Visit(*source, SlotMet(*source, lowest + i), placed);
        }
        met_[i].clear();
      }
    }
  }

  SweepOutcome outcome() const { return outcome_; }

 private:
  uint32_t SlotMet(const Run& source, uint32_t shift) const {
    const uint32_t slot = (backwards_ ? source.first : source.end() - 1) + shift;
    return slot < flows_.slots() ? slot : slot - flows_.slots();
  }

  // The rows are too many for the processor to fetch them ahead by itself. As functions
  // of their own, g++ would find these two pure and drop the calls.
  [[gnu::always_inline]] void FetchNewEntries(uint32_t lowest) const {
    for (NodeId at = 0; at < tree_.size(); ++at) {
      const auto [first, end] = job_.senders[at];
      if (first >= end) continue;
      const uint32_t slot = (backwards_ ? first + lowest : end + lowest + kWindow) % flows_.slots();
      __builtin_prefetch(&job_.routes[at][slot]);
      if (!tree_.hosts(at).empty()) __builtin_prefetch(&job_.usual[at][slot]);
    }
  }
  [[gnu::always_inline]] void FetchFirstEntries(const Run& source, uint32_t shift) const {
    const uint32_t slot = SlotMet(source, shift);
    __builtin_prefetch(&job_.routes[source.at][slot]);
    __builtin_prefetch(&job_.usual[source.at][slot]);
    __builtin_prefetch(&flows_.paths().reach(source.at)[flows_.destination(slot)]);
  }

  // Lists the sources of the flows that are met in each of `count` shifts.
  void ListFlows(uint32_t lowest, uint32_t count) {
    const SlotBits& wanted = job_.survey.broken_or_displaced;
    for (const Run& source : flows_.sources()) {
      const uint32_t slot = SlotMet(source, lowest);
      const uint32_t until_wrap = flows_.slots() - slot;
      uint64_t bits = wanted.From(source.at, slot);
      if (until_wrap < kWindow) bits |= wanted.From(source.at, 0) << until_wrap;
      for (bits &= UINT64_MAX >> (kWindow - count); bits != 0; bits &= bits - 1) {
        met_[std::countr_zero(bits)].push_back(&source);
      }
    }
  }

  void BeginShift(uint32_t shift, uint32_t placed_from) {
    std::vector<LinkId>& leaving = leaving_[++clock_ & (leaving_.size() - 1)];
    for (const LinkId link : leaving) loads_.Leave(link);
    leaving.clear();
    if (shift >= placed_from) return;
    const auto steps_before = [&](uint32_t next) {
      return ((next - 1) * LinkLoads::kSteps + flows_.slots() - 2) / (flows_.slots() - 1);
    };
    for (uint32_t step = steps_before(shift); step < steps_before(shift + 1); ++step) {
      loads_.Supply(step);
    }
  }

  void Visit(const Run& source, uint32_t slot, bool placed) {
    const NodeId at = source.at;
    bool counted =
        placed || (job_.survey.displaced_count > 0 && !job_.survey.broken.Test(at, slot));
    LinkPath followed;
    const LinkPath* path = &followed;
    if (!counted || !Follow(at, slot, followed)) {
      path = &search_.Find(at, slot, job_.usual[at][slot], outcome_.congestion);
    }
    // An entry above the leaves also steers other flows, which are already counted.
    if (job_.limit != kNoLimit && loads_.Congestion(*path) > job_.limit &&
        tree_.level(at) <= tree_.leaf_level()) {
      followed.assign(*path);
      const PortNum entry = std::exchange(job_.routes[at][slot], kNoRoute);
      path = &search_.Find(at, slot, kNoRoute, job_.limit);
      job_.routes[at][slot] = entry;
      if (loads_.Congestion(*path) >= loads_.Congestion(followed)) {
        path = &followed;
      } else if (std::exchange(counted, false)) {
        const int32_t hosts = tree_.hosts(at).size();
        for (const LinkId link : followed) loads_.AddRoutes(link, -hosts);
      }
    }
    if (!counted) Place(at, slot, *path);
    Occupy(source, *path);
  }

  bool Follow(NodeId at, uint32_t slot, LinkPath& links) const {
    Path path;
    if (!flows_.Follow(job_.routes, at, slot, path)) return false;
    for (const PortId port : path) links.push_back(job_.table.LinkOf(port));
    return true;
  }

  void Place(NodeId at, uint32_t slot, const LinkPath& path) {
    const int32_t hosts = tree_.hosts(at).size();
    for (const LinkId link : path) {
      if (!flows_.many() || !Descends(link) || !job_.table[at].one_way_down) {
        job_.routes[at][slot] = job_.table.NumberOf(link);
      }
      loads_.AddRoutes(link, hosts);
      at = loads_.far(link);
    }
  }

  // Counts a flow on its links until its run of shifts ends.
  void Occupy(const Run& source, const LinkPath& path) {
    std::vector<LinkId>& leaving = leaving_[(clock_ + source.size) & (leaving_.size() - 1)];
    uint32_t worst = 0;
    for (const LinkId link : path) {
      worst = std::max(worst, loads_.Enter(link));
      leaving.push_back(link);
    }
    if (worst > outcome_.congestion) outcome_ = {worst, 0};
    outcome_.worst_flows += worst == outcome_.congestion;
  }

  const Job& job_;
  const Flows& flows_;
  const Tree& tree_;
  const bool backwards_;
  LinkLoads loads_;
  PathSearch search_;
  std::array<std::vector<const Run*>, kWindow> met_;
  uint32_t clock_ = 0;
  std::vector<std::vector<LinkId>> leaving_;  // A ring, by the clock at which flows leave them.
  SweepOutcome outcome_;
};

// Two flows whose shifts are further apart than this share no entry that has a
// choice of ports. It is the most slots that send up through one switch.
uint32_t WidestSharing(const Job& job) {
  uint32_t widest = 0;
  for (NodeId at = 0; at < job.senders.size(); ++at) {
    if (!job.table[at].one_way_down) return job.flows.slots();
    const auto [first, end] = job.senders[at];
    if (first < end) widest = std::max(widest, end - first);
  }
  return widest;
}

// Sweeps a few shifts from the middle, and then outwards in both directions at
// once. The two sweeps do not meet, so the result is the same on one thread.
SweepOutcome SweepBothWays(const Job& job, const LinkLoads& loads, uint32_t sharing) {
  const uint32_t slots = job.flows.slots();
  const uint32_t middle = (slots - sharing) / 2;
  // Flows that are met this many shifts apart never share a shift.
  const uint32_t overlap = 2 * LongestRun(job.flows);
  Sweep forwards(job, loads, /*backwards=*/false);
  Sweep backwards(job, loads, /*backwards=*/true);
  forwards.Cover(middle, middle + sharing + overlap);
  RunBoth([&] { forwards.Cover(middle + sharing + overlap, slots); },
          [&] { backwards.Cover(1, middle + overlap, middle); });
  const auto [better, worse] = std::minmax({forwards.outcome(), backwards.outcome()});
  return {worse.congestion,
          worse.worst_flows + (better.congestion == worse.congestion ? better.worst_flows : 0)};
}

LinkLoads LoadsAtTheStart(const Flows& flows, const LinkTable& table, const Survey& survey,
                          const Bias& bias) {
  LinkLoads loads(flows, table, survey.routes, bias);
  const uint32_t shifts = flows.slots() - 1;
  for (PortId port = 0; port < survey.routes.size(); ++port) {
    for (uint32_t counted = 0; counted < survey.pattern_routes[port]; counted += shifts) {
      loads.Enter(table.LinkOf(port));
    }
  }
  return loads;
}

}  // namespace

SweepOutcome SweepFlows(const Flows& flows, Survey survey, uint32_t limit, SlotRoutes& routes,
                        const Bias& bias) {
  if (survey.broken_count + survey.displaced_count == 0) return {};
  const LinkTable table(flows);
  const Job job{flows,
                survey,
                table,
                routes,
                survey.used ? *survey.used : routes,
                limit,
                SendersThroughEach(flows)};
  const LinkLoads loads = LoadsAtTheStart(flows, table, survey, bias);
  const bool may_split = flows.many() && survey.used && limit == kNoLimit;
  const uint32_t sharing = may_split ? WidestSharing(job) : flows.slots();
  SweepOutcome outcome;
  if (sharing < flows.slots() / 8) {
    outcome = SweepBothWays(job, loads, sharing);
  } else {
    Sweep sweep(job, loads, /*backwards=*/false);
    sweep.Cover(1, flows.slots());
    outcome = sweep.outcome();
  }
  if (survey.used) {
    ForEachIndex(flows.tree().size(), [&](NodeId at) { Overlay(job.routes[at], routes[at]); });
  }
  return outcome;
}

Survey SurveyEveryFlow(const Flows& flows, const SlotRoutes& routes, bool wants_used) {
  const SlotBits all(flows.tree().size(), flows.slots(), true);
  return TakeSurvey(flows, routes, {&all, wants_used});
}

}  // namespace ibverify::routing
