#include "src/routing/previous/reroute.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <optional>

#include "src/routing/balanced/balanced.h"
#include "src/routing/balanced/rate_relief.h"
#include "src/routing/balanced/rate_rounds.h"
#include "src/routing/balanced/shift_pattern.h"
#include "src/routing/balanced/shift_sweep.h"
#include "src/routing/tree/parallel.h"

namespace ibverify::routing {
namespace {

// The earlier entries that can stay.
struct Kept {
  SlotRoutes routes;
  SlotBits off_pattern;
  bool is_whole_pattern = false;  // The pattern has no gaps, and every entry is the pattern's.
};

class Rerouter {
 public:
  Rerouter(const Flows& flows, const Previous& previous, std::span<const Lid> lids,
           const std::function<SlotRoutes()>& afresh)
      : flows_(flows),
        tree_(flows.tree()),
        previous_(previous),
        columns_(previous.Columns(lids)),
        afresh_(afresh),
        // A flow cannot leave a slowed link while the entries that lead to it must stay.
        frees_unused_(previous.much_changed() || !previous.slowed_links().empty()) {}

  SlotRoutes Run() {
    ShiftPattern pattern = LayShiftPattern(flows_);
    const bool repaired = !previous_.new_links().empty();
    if (repaired && IsWhole(pattern)) {
      if (afresh_) return afresh_();
      if (pattern.has_gaps) SpreadDownwardGaps(flows_, pattern.routes);
      return std::move(pattern.routes);
    }
    if (flows_.many()) {
      if (std::optional<SlotRoutes> routes = MendAgainstPattern(std::move(pattern))) {
        return *std::move(routes);
      }
      pattern = LayShiftPattern(flows_);
    }
    SlotRoutes routes = MendExactly(std::move(pattern));
    if (!previous_.slowed_links().empty()) RelieveByRate(flows_, routes);
    return routes;
  }

 private:
  SlotRoutes Afresh() const { return afresh_ ? afresh_() : RouteByShifts(flows_); }

  bool IsWhole(const ShiftPattern& pattern) const {
    return !pattern.has_gaps || TakeSurvey(flows_, pattern.routes).broken_count == 0;
  }

  // Sweeps only the flows that are off the pattern. Empty if that will not do.
  std::optional<SlotRoutes> MendAgainstPattern(ShiftPattern pattern) const {
    std::optional<SlotRoutes> whole;
    if (!previous_.new_links().empty()) whole.emplace(pattern.routes);
    Kept kept = Keep(std::move(pattern));
    if (kept.is_whole_pattern) return std::move(kept.routes);
    if (whole) UseNewLinks(*whole, kept);
    Survey survey = TakeSurvey(flows_, kept.routes, {&kept.off_pattern, frees_unused_});
    if (survey.displaced_count > flows_.count() / 2) return std::nullopt;
    if (frees_unused_ && survey.displaced_count == 0) {
      PlaceBrokenFlows(flows_, std::move(survey), kept.routes);
      return std::move(kept.routes);
    }
    // Flows that stay can pile onto those placed before them, and may then move too.
    const uint32_t goal = flows_.bounds().congestion() == 1 ? 1 : CongestionGoal(flows_);
    const bool may_pile = survey.broken_count > 0 && survey.displaced_count > 0 && goal > 1;
    const SweepOutcome outcome =
        SweepFlows(flows_, std::move(survey), may_pile ? goal : kNoLimit, kept.routes);
    if (outcome.congestion > goal) return std::nullopt;
    return std::move(kept.routes);
  }

  SlotRoutes MendExactly(ShiftPattern pattern) const {
    const bool whole = IsWhole(pattern);
    Kept kept = Keep(std::move(pattern));
    std::optional<SlotRoutes> fresh;
    if (!previous_.new_links().empty()) UseNewLinks(fresh.emplace(Afresh()), kept);
    SlotRoutes mended = kept.routes;
    const uint32_t congestion = Mend(kNoLimit, mended);
    // Any one displaced flow costs a 2, so on a damaged tree less is not worth a change.
    uint32_t limit = std::max(flows_.bounds().congestion(), whole ? 1U : 2U);
    if (congestion <= limit) return mended;

    if (!fresh) fresh = Afresh();
    limit = std::max(limit, Mend(kNoLimit, *fresh));
    if (congestion <= limit) return mended;
    if (whole) return *std::move(fresh);

    // Starting afresh changes so much that it must gain more than one step.
    const uint32_t relieved = Mend(limit, kept.routes);
    if (std::min(relieved, congestion) > limit + 1) return *std::move(fresh);
    return relieved < congestion ? std::move(kept.routes) : std::move(mended);
  }

  uint32_t Mend(uint32_t limit, SlotRoutes& routes) const {
    return SweepByRate(flows_, SurveyEveryFlow(flows_, routes, frees_unused_), limit, routes)
        .congestion;
  }

  Kept Keep(ShiftPattern pattern) const {
    Kept kept{std::move(pattern.routes), {tree_.size(), flows_.slots()}};
    std::atomic<bool> differs = false;
    ForEachIndex(tree_.size(), [&](NodeId at) {
      if (KeepRow(at, kept)) differs = true;
    });
    for (const PortId link : previous_.slowed_links()) {
      const Port& port = tree_.topology().port(link);
      if (flows_.bounds().weight(link) <= LoadBounds::kUnitWeight) continue;
      std::ranges::replace(kept.routes[port.node], port.number, kNoRoute);
    }
    kept.is_whole_pattern = !differs && !pattern.has_gaps;
    return kept;
  }

  // Returns whether it changed any entry of the pattern.
  bool KeepRow(NodeId at, Kept& kept) const {
    const std::span<PortNum> row = kept.routes[at];
    std::vector<PortNum> earlier(row.size());
    columns_.Read(previous_.table(at), earlier);
    const bool is_source = !tree_.hosts(at).empty();
    bool differs = false;
    for (const Strip strip : flows_.strips()) {
      if (std::memcmp(&row[strip.first], &earlier[strip.first], strip.size) == 0) continue;
      for (uint32_t slot = strip.first; slot < strip.end(); ++slot) {
        const PortNum port = earlier[slot];
        if (port == row[slot] || port == kNoRoute || !flows_.Exists(at, slot)) continue;
        if (flows_.paths().Leads(at, port, flows_.destination(slot))) {
          row[slot] = port;
          kept.off_pattern.Set(at, slot);
        } else if (is_source) {
          row[slot] = kNoRoute;
        }
        differs = true;
      }
    }
    return differs;
  }

  // Moves onto the new links the flows that `fresh` has there.
  void UseNewLinks(const SlotRoutes& fresh, Kept& kept) const {
    const Topology& topology = tree_.topology();
    std::vector<uint8_t> is_new(topology.switch_port_count());
    std::vector<uint8_t> concerned(flows_.slots());
    for (const PortId link : previous_.new_links()) {
      is_new[link] = 1;
      const std::span<const PortNum> row = fresh[topology.port(link).node];
      std::transform(row.begin(), row.end(), concerned.begin(), concerned.begin(),
                     [number = topology.port(link).number](PortNum port, uint8_t known) {
                       return known | static_cast<uint8_t>(port == number);
                     });
    }
    ForEachIndex(flows_.strips().size(), [&](size_t index) {
      const Strip strip = flows_.strips()[index];
      for (uint32_t slot = strip.first; slot < strip.end(); ++slot) {
        if (concerned[slot] != 0) UseNewLinksTo(slot, is_new, fresh, kept);
      }
    });
  }

  void UseNewLinksTo(uint32_t slot, std::span<const uint8_t> is_new, const SlotRoutes& fresh,
                     Kept& kept) const {
    for (const routing::Run& source : flows_.sources()) {
      Path path;
      if (!flows_.Exists(source.at, slot) || !flows_.Follow(fresh, source.at, slot, path)) continue;
      if (std::ranges::none_of(path, [&](PortId link) { return is_new[link] != 0; })) continue;
      for (NodeId at = source.at; const PortId link : path) {
        kept.routes[at][slot] = fresh[at][slot];
        kept.off_pattern.Clear(at, slot);
        at = tree_.Far(link);
      }
    }
  }

  const Flows& flows_;
  const Tree& tree_;
  const Previous& previous_;
  const LidColumns columns_;
  const std::function<SlotRoutes()>& afresh_;
  const bool frees_unused_;
};

}  // namespace

SlotRoutes Reroute(const Flows& flows, const Previous& previous, std::span<const Lid> lids,
                   const std::function<SlotRoutes()>& afresh) {
  return Rerouter(flows, previous, lids, afresh).Run();
}

}  // namespace ibverify::routing
