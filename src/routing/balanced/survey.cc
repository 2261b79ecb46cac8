#include "src/routing/balanced/survey.h"

#include <oneapi/tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "src/routing/tree/parallel.h"

namespace ibverify::routing {
namespace {

// Tasks share no word of a bit set, and a strip of the routes stays in the cache.
constexpr uint32_t kStrip = SlotBits::kWordBits;

// Host pairs: those on the pattern in the high half, and all in the low half.
using Pairs = uint64_t;
constexpr int kOnPattern = 32;

// By switch: whether each of a source's ports leads to the same switch as on the source before it.
std::vector<uint8_t> CabledLikeTheOneBefore(const Flows& flows) {
  const Tree& tree = flows.tree();
  std::vector<uint8_t> alike(tree.size());
  for (size_t i = 1; i < flows.sources().size(); ++i) {
    const NodeId at = flows.sources()[i].at;
    const NodeId before = flows.sources()[i - 1].at;
    const unsigned ports = tree.topology().node(at).port_count;
    bool same = ports == tree.topology().node(before).port_count;
    for (unsigned port = 1; same && port <= ports; ++port) {
      same = tree.Far(flows.Link(at, port)) == tree.Far(flows.Link(before, port));
    }
    alike[at] = same;
  }
  return alike;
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
        joining_(fates_.size()),
        cabled_alike_(CabledLikeTheOneBefore(flows)) {}

  void SurveyStrip(uint32_t first) {
    // The rows are too far apart for the processor to fetch them ahead by itself.
    const uint32_t last = std::min(first + kStrip, flows_.slots()) - 1;
    for (NodeId at = 0; at < tree_.size(); ++at) {
      __builtin_prefetch(&routes_[at][last]);
      if (survey_.used) __builtin_prefetch(&(*survey_.used)[at][last], /*rw=*/1);
    }
    uint64_t addressed = 0;
    for (uint32_t slot = first; slot <= last; ++slot) {
      addressed |= uint64_t{flows_.destination(slot) != kNone} << (slot - first);
    }
    for (std::span<const Run> left = flows_.sources(); !left.empty();) {
      const size_t count = CountAlike(left, first, last + 1 - first);
      SurveyFirstHops(left.first(count), first, addressed);
      left = left.subspan(count);
    }
    for (auto met = met_.rbegin(); met != met_.rend(); ++met) {
      fates_[met->cell] = kUnknown;
      const Pairs pairs = std::exchange(joining_[met->cell], 0);
      if (pairs == 0 || met->link == kNone) continue;
      carried_[met->link] += pairs;
      joining_[met->next_cell] += pairs;
      if (!survey_.used) continue;
      const NodeId at = met->cell / kStrip;
      (*survey_.used)[at][first + met->cell % kStrip] = met->link - flows_.Link(at, 0);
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

  uint64_t Moved(NodeId at, uint32_t first) const {
    return off_pattern_ == nullptr ? 0 : off_pattern_->Word(at, first);
  }

  // How many of the first sources send each slot of the strip to the same switch, as
  // the leaves of a pod mostly do. Their flows need following only once.
  size_t CountAlike(std::span<const Run> sources, uint32_t first, uint32_t slots) const {
    const PortNum* const row = &routes_[sources[0].at][first];
    if (sources.size() == 1 || cabled_alike_[sources[1].at] == 0) return 1;
    if (std::memchr(row, kNoRoute, slots) != nullptr) return 1;
    size_t count = 1;
    while (count < sources.size() && cabled_alike_[sources[count].at] != 0 &&
           std::memcmp(row, &routes_[sources[count].at][first], slots) == 0 &&
           Moved(sources[count].at, first) == Moved(sources[0].at, first)) {
      ++count;
    }
    return count;
  }

  void SurveyFirstHops(std::span<const Run> sources, uint32_t first, uint64_t addressed) {
    const NodeId at = sources[0].at;
    Pairs hosts = 0;
    for (const Run& source : sources) hosts += tree_.hosts(source.at).size();
    const PortNum* const row = &routes_[at][first];
    const PortId first_link = flows_.Link(at, 0);
    const uint64_t moved = Moved(at, first);
    uint64_t broken = 0, displaced = 0;
    PortNum lowest = kNoRoute, highest = 0;
    for (uint64_t left = addressed; left != 0; left &= left - 1) {
      const uint32_t i = std::countr_zero(left);
      const PortNum port = row[i];
      if (port == kNoRoute) {
        broken |= uint64_t{flows_.Exists(at, first + i)} << i;
        continue;
      }
      const uint32_t cell = tree_.Far(first_link + port) * kStrip + i;
      if (fates_[cell] == kUnknown) FindFate(cell, first + i);
      const uint64_t arrives = fates_[cell] != kBroken;
      const uint64_t on_pattern = (fates_[cell] == kArrives) & (~moved >> i);
      broken |= (arrives ^ 1) << i;
      displaced |= (arrives ^ on_pattern) << i;
      const Pairs for_each_host = arrives | on_pattern << kOnPattern;
      by_port_[port] += for_each_host;
      joining_[cell] += for_each_host * hosts;
      lowest = std::min(lowest, port);
      highest = std::max(highest, port);
    }
    for (const Run& source : sources) {
      const Pairs own_hosts = tree_.hosts(source.at).size();
      Pairs* const carried = &carried_[flows_.Link(source.at, 0)];
      for (unsigned port = lowest; port <= highest; ++port)
        carried[port] += by_port_[port] * own_hosts;
      Record(source.at, first, broken, displaced);
    }
    for (unsigned port = lowest; port <= highest; ++port) by_port_[port] = 0;
  }

  void Record(NodeId at, uint32_t first, uint64_t broken, uint64_t displaced) {
    if ((broken | displaced) != 0) {
      survey_.broken.Word(at, first) = broken;
      survey_.broken_or_displaced.Word(at, first) = broken | displaced;
      broken_count_ += std::popcount(broken);
      displaced_count_ += std::popcount(displaced);
    }
    if (!survey_.used) return;
    PortNum* const used = &(*survey_.used)[at][first];
    std::copy_n(&routes_[at][first], std::min(kStrip, flows_.slots() - first), used);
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

  // A cell is a switch that some flow comes to, and a slot of the strip.
  std::vector<Fate> fates_;
  std::vector<Pairs> joining_;
  struct Met {
    uint32_t cell;
    PortId link;  // kNone at the destination, and at a gap.
    uint32_t next_cell;
  };
  std::vector<Met> met_;

  const std::vector<uint8_t> cabled_alike_;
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
  tbb::enumerable_thread_specific<Surveyor> surveyors(std::cref(flows), std::cref(routes),
                                                      options.off_pattern, std::ref(survey));
  ForEachIndex((flows.slots() + kStrip - 1) / kStrip,
               [&](uint32_t strip) { surveyors.local().SurveyStrip(strip * kStrip); });
  for (const Surveyor& surveyor : surveyors) surveyor.AddTotals();
  return survey;
}

}  // namespace ibverify::routing
