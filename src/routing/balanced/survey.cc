#include "src/routing/balanced/survey.h"

#include <oneapi/tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <bit>

#include "src/routing/tree/parallel.h"

namespace ibverify::routing {
namespace {

// Tasks share no word of a bit set, and a strip of the routes stays in the cache.
constexpr uint32_t kStrip = SlotBits::kWordBits;

// Host pairs: those on the pattern in the high half, and all in the low half.
using Pairs = uint64_t;
constexpr int kOnPattern = 32;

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
    for (const Run& source : flows_.sources()) SurveyFirstHops(source.at, first, addressed);
    for (const uint32_t cell : met_) {
      fates_[cell] = kUnknown;
      const Pairs pairs = std::exchange(joining_[cell], 0);
      if (pairs != 0) CountOnwards(cell / kStrip, first + cell % kStrip, pairs);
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

  void SurveyFirstHops(NodeId at, uint32_t first, uint64_t addressed) {
    const Pairs hosts = tree_.hosts(at).size();
    const PortNum* const row = &routes_[at][first];
    const PortId first_link = flows_.Link(at, 0);
    const uint64_t moved = off_pattern_ == nullptr ? 0 : off_pattern_->Word(at, first);
    uint64_t broken = 0, displaced = 0;
    for (uint64_t left = addressed; left != 0; left &= left - 1) {
      const uint32_t i = std::countr_zero(left);
      const uint64_t bit = uint64_t{1} << i;
      if (row[i] == kNoRoute) {
        if (flows_.Exists(at, first + i)) broken |= bit;
        continue;
      }
      const PortId link = first_link + row[i];
      const uint32_t cell = tree_.Far(link) * kStrip + i;
      Pairs pairs = hosts | hosts << kOnPattern;
      if (fates_[cell] != kArrives || (moved & bit) != 0) {
        if (fates_[cell] == kUnknown) FindFate(cell, first + i);
        if (fates_[cell] == kBroken) {
          broken |= bit;
          continue;
        }
        if (fates_[cell] == kDisplaced || (moved & bit) != 0) {
          displaced |= bit;
          pairs = hosts;
        }
      }
      carried_[link] += pairs;
      joining_[cell] += pairs;
    }
    survey_.broken.Word(at, first) = broken;
    survey_.broken_or_displaced.Word(at, first) = broken | displaced;
    broken_count_ += std::popcount(broken);
    displaced_count_ += std::popcount(displaced);
    if (!survey_.used) return;
    PortNum* const used = &(*survey_.used)[at][first];
    std::copy_n(row, std::min(kStrip, flows_.slots() - first), used);
    for (uint64_t left = broken; left != 0; left &= left - 1)
      used[std::countr_zero(left)] = kNoRoute;
  }

  void FindFate(uint32_t cell, uint32_t slot) {
    met_.push_back(cell);
    Fate& fate = fates_[cell] = kArrives;
    for (NodeId at = cell / kStrip; at != flows_.destination(slot);) {
      const PortNum port = routes_[at][slot];
      if (port == kNoRoute) {
        fate = kBroken;
        return;
      }
      if (off_pattern_ != nullptr && off_pattern_->Test(at, slot)) fate = kDisplaced;
      at = tree_.Far(flows_.Link(at, port));
    }
  }

  void CountOnwards(NodeId at, uint32_t slot, Pairs pairs) {
    while (at != flows_.destination(slot)) {
      const PortNum port = routes_[at][slot];
      if (survey_.used) (*survey_.used)[at][slot] = port;
      carried_[flows_.Link(at, port)] += pairs;
      at = tree_.Far(flows_.Link(at, port));
    }
  }

  const Flows& flows_;
  const Tree& tree_;
  const SlotRoutes& routes_;
  const SlotBits* off_pattern_;
  Survey& survey_;
  std::vector<Pairs> carried_;  // By link.
  size_t broken_count_ = 0;
  size_t displaced_count_ = 0;

  // A cell is a switch that a first hop leads to, and a slot of the strip.
  std::vector<Fate> fates_;
  std::vector<Pairs> joining_;
  std::vector<uint32_t> met_;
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
