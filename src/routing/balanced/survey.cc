#include "src/routing/balanced/survey.h"

#include <oneapi/tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "src/routing/tree/parallel.h"

namespace ibverify::routing {
namespace {

// Tasks share no word of a bit set, and a strip of the routes stays in the cache.
constexpr uint32_t kStrip = Flows::kStrip;
static_assert(kStrip == SlotBits::kWordBits);

// Host pairs: those on the pattern in the high half, and all in the low half.
using Pairs = uint64_t;
constexpr int kOnPattern = 32;

// Consecutive sources whose ports lead to the same switches, but for cables that some lack.
struct CabledAlike {
  std::span<const Run> sources;
  std::vector<NodeId> far;  // By port number.

  // Takes in the source that follows, if it fits.
  bool Add(const Flows& flows, NodeId at) {
    if (flows.tree().topology().PortsOf(at).size() != far.size()) return false;
    const auto far_of = [&](size_t port) { return flows.tree().Far(flows.Link(at, port)); };
    for (size_t port = 0; port < far.size(); ++port) {
      if (far[port] != far_of(port) && std::max(far[port], far_of(port)) != kNone) return false;
    }
    for (size_t port = 0; port < far.size(); ++port) far[port] = std::min(far[port], far_of(port));
    sources = {sources.data(), sources.size() + 1};
    return true;
  }
};

std::vector<CabledAlike> GroupByCabling(const Flows& flows) {
  std::vector<CabledAlike> groups;
  for (const Run& source : flows.sources()) {
    if (!groups.empty() && groups.back().Add(flows, source.at)) continue;
    const size_t ports = flows.tree().topology().PortsOf(source.at).size();
    groups.push_back({{&source, size_t{0}}, std::vector<NodeId>(ports, kNone)});
    groups.back().Add(flows, source.at);
  }
  return groups;
}

// One thread's share of a survey.
class Surveyor {
 public:
  Surveyor(const Flows& flows, const SlotRoutes& routes, const SlotBits* off_pattern,
           Survey& survey)
      : flows_(flows),
        tree_(flows.tree()),
        routes_(routes),
        off_pattern_(off_pattern),
        survey_(survey),
        carried_(survey.routes.size()),
        fates_(size_t{tree_.size()} * kStrip),
        joining_(fates_.size()) {}

  void SurveyStrip(Strip strip, std::span<const CabledAlike> groups) {
    strip_ = strip;
    // The rows are too far apart for the processor to fetch them ahead by itself.
    for (NodeId at = 0; at < tree_.size(); ++at) {
      __builtin_prefetch(&Entries(at).back());
      if (survey_.used) __builtin_prefetch(&Used(at).back(), /*rw=*/1);
    }
    uint64_t addressed = 0;
    for (uint32_t i = 0; i < strip.size; ++i) {
      addressed |= uint64_t{flows_.destination(strip.first + i) != kNone} << i;
    }
    for (const CabledAlike& group : groups) {
      for (std::span<const Run> left = group.sources; !left.empty();) {
        const size_t count = MergeAlike(left);
        SurveyFirstHops(left.first(count), group.far, addressed);
        left = left.subspan(count);
      }
    }
    for (auto met = met_.rbegin(); met != met_.rend(); ++met) {
      fates_[met->cell] = kUnknown;
      const Pairs pairs = std::exchange(joining_[met->cell], 0);
      if (pairs == 0 || met->link == kNone) continue;
      carried_[met->link] += pairs;
      joining_[met->next_cell] += pairs;
      if (!survey_.used) continue;
      const NodeId at = met->cell / kStrip;
      Used(at)[met->cell % kStrip] = met->link - flows_.Link(at, 0);
    }
    met_.clear();
  }

  void AddTotals() const {
    for (PortId link = 0; link < carried_.size(); ++link) {
      survey_.routes[link] += static_cast<uint32_t>(carried_[link]);
      survey_.pattern_routes[link] += carried_[link] >> kOnPattern;
    }
    survey_.broken_count += broken_count_;
    survey_.displaced_count += displaced_count_;
  }

 private:
  enum Fate : uint8_t { kUnknown, kArrives, kDisplaced, kBroken };

  // Each is of the strip in hand.
  std::span<const PortNum> Entries(NodeId at) const { return strip_.Of(routes_[at]); }
  std::span<PortNum> Used(NodeId at) const { return strip_.Of((*survey_.used)[at]); }
  uint64_t Moved(NodeId at) const {
    return off_pattern_ == nullptr ? 0 : off_pattern_->Word(at, strip_.first);
  }

  // The leaves of a pod mostly send a slot to the same switch, or have a gap for it, so their
  // flows need following only once. Merges the entries of the first such sources, and counts them.
  size_t MergeAlike(std::span<const Run> sources) {
    const uint32_t slots = strip_.size;
    merged_.fill(kNoRoute);
    for (size_t count = 0; count < sources.size(); ++count) {
      const PortNum* __restrict const row = Entries(sources[count].at).data();
      if (Moved(sources[count].at) != Moved(sources[0].at)) return count;
      if (std::memcmp(row, merged_.data(), slots) == 0) continue;
      uint8_t clash = 0;
      for (uint32_t i = 0; i < slots; ++i) {
        clash |= (row[i] != merged_[i]) & (std::max(row[i], merged_[i]) != kNoRoute);
      }
      if (clash != 0) return count;
      for (uint32_t i = 0; i < slots; ++i) merged_[i] = std::min(merged_[i], row[i]);
    }
    return sources.size();
  }

  // Counts the merged entries for each source, and then takes back those that it lacks.
  void SurveyFirstHops(std::span<const Run> sources, std::span<const NodeId> far,
                       uint64_t addressed) {
    const uint32_t first = strip_.first;
    Pairs hosts = 0;
    for (const Run& source : sources) hosts += tree_.hosts(source.at).size();
    const uint64_t moved = Moved(sources[0].at);
    uint64_t set = 0, broken = 0, displaced = 0;
    PortNum lowest = kNoRoute, highest = 0;
    for (uint64_t left = addressed; left != 0; left &= left - 1) {
      const uint32_t i = std::countr_zero(left);
      const PortNum port = merged_[i];
      if (port == kNoRoute) continue;
      const uint32_t cell = far[port] * kStrip + i;
      if (fates_[cell] == kUnknown) FindFate(cell, first + i);
      const uint64_t arrives = fates_[cell] != kBroken;
      const uint64_t on_pattern = (fates_[cell] == kArrives) & (~moved >> i);
      set |= uint64_t{1} << i;
      broken |= (arrives ^ 1) << i;
      displaced |= (arrives ^ on_pattern) << i;
      for_each_host_[i] = arrives | on_pattern << kOnPattern;
      by_port_[port] += for_each_host_[i];
      joining_[cell] += for_each_host_[i] * hosts;
      lowest = std::min(lowest, port);
      highest = std::max(highest, port);
    }
    for (const Run& source : sources) {
      const Pairs own_hosts = tree_.hosts(source.at).size();
      Pairs* const carried = &carried_[flows_.Link(source.at, 0)];
      for (unsigned port = lowest; port <= highest; ++port) {
        carried[port] += by_port_[port] * own_hosts;
      }
      const uint64_t gaps = Gaps(source.at) & addressed;
      for (uint64_t left = gaps & set; left != 0; left &= left - 1) {
        const uint32_t i = std::countr_zero(left);
        carried[merged_[i]] -= for_each_host_[i] * own_hosts;
        joining_[far[merged_[i]] * kStrip + i] -= for_each_host_[i] * own_hosts;
      }
      uint64_t own_broken = broken & ~gaps;
      for (uint64_t left = gaps; left != 0; left &= left - 1) {
        const uint32_t i = std::countr_zero(left);
        own_broken |= uint64_t{flows_.Exists(source.at, first + i)} << i;
      }
      Record(source.at, own_broken, displaced & ~gaps);
    }
    for (unsigned port = lowest; port <= highest; ++port) by_port_[port] = 0;
  }

  uint64_t Gaps(NodeId at) const {
    const PortNum* const row = Entries(at).data();
    const PortNum* const end = std::to_address(Entries(at).end());
    uint64_t gaps = 0;
    for (const PortNum* gap = row;
         (gap = static_cast<const PortNum*>(std::memchr(gap, kNoRoute, end - gap))) != nullptr;
         ++gap) {
      gaps |= uint64_t{1} << (gap - row);
    }
    return gaps;
  }

  void Record(NodeId at, uint64_t broken, uint64_t displaced) {
    if ((broken | displaced) != 0) {
      survey_.broken.Word(at, strip_.first) = broken;
      survey_.broken_or_displaced.Word(at, strip_.first) = broken | displaced;
      broken_count_ += std::popcount(broken);
      displaced_count_ += std::popcount(displaced);
    }
    if (!survey_.used) return;
    const std::span<PortNum> used = Used(at);
    std::ranges::copy(Entries(at), used.begin());
    for (; broken != 0; broken &= broken - 1) used[std::countr_zero(broken)] = kNoRoute;
  }

  // A cell is listed after the one that it leads to.
  void FindFate(uint32_t cell, uint32_t slot) {
    const NodeId at = cell / kStrip;
    const PortNum port = routes_[at][slot];
    if (port == kNoRoute) {
      fates_[cell] = at == flows_.destination(slot) ? kArrives : kBroken;
      met_.push_back({cell, kNone, kNone});
      return;
    }
    const PortId link = flows_.Link(at, port);
    const uint32_t next_cell = tree_.Far(link) * kStrip + cell % kStrip;
    if (fates_[next_cell] == kUnknown) FindFate(next_cell, slot);
    const bool moved = off_pattern_ != nullptr && off_pattern_->Test(at, slot);
    fates_[cell] = std::max(fates_[next_cell], moved ? kDisplaced : kArrives);
    met_.push_back({cell, link, next_cell});
  }

  const Flows& flows_;
  const Tree& tree_;
  const SlotRoutes& routes_;
  const SlotBits* off_pattern_;
  Survey& survey_;
  std::vector<Pairs> carried_;  // By link.
  size_t broken_count_ = 0;
  size_t displaced_count_ = 0;

  Strip strip_;
  // A cell is a switch that some flow comes to, and a slot of the strip.
  std::vector<Fate> fates_;
  std::vector<Pairs> joining_;
  struct Met {
    uint32_t cell;
    PortId link;  // kNone at the destination, and at a gap.
    uint32_t next_cell;
  };
  std::vector<Met> met_;

  // Of the sources in hand.
  std::array<PortNum, kStrip> merged_{};
  std::array<Pairs, kStrip> for_each_host_{};
  std::array<Pairs, 256> by_port_{};
};

}  // namespace

Survey TakeSurvey(const Flows& flows, const SlotRoutes& routes, const SurveyOptions& options) {
  const Tree& tree = flows.tree();
  const size_t links = tree.topology().switch_port_count();
  Survey survey{.broken = {tree.size(), flows.slots()},
                .broken_or_displaced = {tree.size(), flows.slots()},
                .routes = std::vector<uint32_t>(links),
                .pattern_routes = std::vector<uint32_t>(links)};
  if (options.wants_used) survey.used.emplace(tree.size(), flows.slots(), kNoRoute);
  const std::vector<CabledAlike> groups = GroupByCabling(flows);
  tbb::enumerable_thread_specific<Surveyor> surveyors(std::cref(flows), std::cref(routes),
                                                      options.off_pattern, std::ref(survey));
  ForEachIndex(flows.strips().size(),
               [&](size_t i) { surveyors.local().SurveyStrip(flows.strips()[i], groups); });
  for (const Surveyor& surveyor : surveyors) surveyor.AddTotals();
  return survey;
}

}  // namespace ibverify::routing
