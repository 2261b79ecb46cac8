#include <fmt/core.h>
#include <oneapi/tbb/parallel_for_each.h>

#include <algorithm>
#include <tuple>

#include "verify/evidence/witness.h"
#include "verify/resilience/crossings.h"
#include "verify/resilience/up_down.h"
#include "verify/resilience/whatif.h"
#include "verify/resilience/wording.h"

namespace ibverify {
namespace {

// A requirement that only measures names this many of the worst losses. The table has them all.
constexpr size_t kWorstNamed = 5;

// One loss and what it does.
struct Effect {
  PortId place;  // Port 0 of the switch, or the cable's end with the lower PortId.
  uint64_t hosts_cut_off = 0;
  std::string servers_cut_off;
  uint64_t pairs_without_up_down = 0;
  uint64_t pairs_interrupted = 0;
  KeptUplinks least_kept;
};

class SingleLosses {
 public:
  explicit SingleLosses(const Fabric& fabric)
      : topology_(fabric.topology),
        graph_(topology_),
        levels_(graph_),
        connectivity_(graph_),
        uplinks_(graph_, levels_),
        routes_unknown_(WhyRoutesAreUnknown(fabric)),
        adaptive_(!fabric.groups.empty()) {
    if (levels_.is_tree()) up_down_.emplace(graph_, levels_);
    if (routes_unknown_.empty()) crossings_ = CountCrossings(fabric);
    for (NodeId at = 0; at < graph_.switch_count(); ++at) {
      effects_.push_back({topology_.PortOf(at, 0)});
    }
    for (const SwitchGraph::Link& link : graph_.links()) {
      if (link.exit < topology_.port(link.exit).peer) effects_.push_back({link.exit});
    }
    tbb::parallel_for_each(effects_, [&](Effect& effect) { Measure(effect); });
    std::ranges::stable_sort(effects_, std::greater(), [](const Effect& effect) {
      return std::tuple(effect.hosts_cut_off, effect.pairs_without_up_down,
                        -effect.least_kept.share, effect.pairs_interrupted);
    });
  }

  Result JudgeConnected() const {
    Result result = Judged(Worst(&Effect::hosts_cut_off, SIZE_MAX, [&](const Effect& effect) {
      Witness witness = WitnessOf(effect, "cuts off " + Count(effect.hosts_cut_off, "host port"));
      witness.steps = {"servers: " + effect.servers_cut_off};
      witness.size = effect.hosts_cut_off;
      return witness;
    }));
    result.summary =
        Summary(result, "cut hosts off from the rest") + PartsBefore(topology_, connectivity_);
    result.metrics = {{"losses", static_cast<double>(effects_.size())}};
    result.tables.push_back(AllLosses());
    return result;
  }

  Result JudgeUpDown() const {
    if (!up_down_) return Skipped(std::string(kNoTree));
    const auto describe = [&](const Effect& effect) {
      Witness witness = WitnessOf(effect, fmt::format("leaves {} without an up/down path",
                                                      Count(effect.pairs_without_up_down, "pair")));
      witness.size = effect.pairs_without_up_down;
      return witness;
    };
    Result result =
        Judged(Worst(&Effect::pairs_without_up_down, SIZE_MAX, describe), Status::kWarn);
    result.summary = Summary(result, "take the last up/down path of a pair");
    return result;
  }

  Result MeasureInterrupted() const {
    if (!routes_unknown_.empty()) return Skipped(routes_unknown_);
    const std::string_view verb = adaptive_ ? "may interrupt" : "interrupts";
    const uint64_t most =
        std::ranges::max(effects_, {}, &Effect::pairs_interrupted).pairs_interrupted;
    return Measured(
        fmt::format("the worst single loss {} the routes of {}", verb, Count(most, "pair")),
        {"pairs", static_cast<double>(most)},
        Worst(&Effect::pairs_interrupted, kWorstNamed, [&](const Effect& effect) {
          return WitnessOf(effect,
                           fmt::format("{} {}", verb, Count(effect.pairs_interrupted, "pair")));
        }));
  }

  Result MeasureBandwidth() const {
    if (!uplinks_.any()) return Skipped(std::string(kNoUplinks));
    const auto share_lost = [](const Effect& effect) { return 1 - effect.least_kept.share; };
    const double least = std::ranges::max(effects_, {}, share_lost).least_kept.share;
    return Measured(fmt::format("the worst single loss leaves a leaf or pod {} of its bandwidth",
                                Percent(least)),
                    {"worst_share", least, Better::kHigher},
                    Worst(share_lost, kWorstNamed, [&](const Effect& effect) {
                      return WitnessOf(effect,
                                       "means that " + Describe(topology_, effect.least_kept));
                    }));
  }

 private:
  bool IsSwitch(const Effect& effect) const { return topology_.port(effect.place).number == 0; }

  void Measure(Effect& effect) const {
    const bool is_switch = IsSwitch(effect);
    const PortId end = effect.place;
    const NodeId at = topology_.port(end).node;
    const LostPorts lost(topology_, is_switch ? Loss{.switches = {at}} : Loss{.cables = {end}});
    if (is_switch ? connectivity_.IsCutSwitch(at) : connectivity_.IsCutCable(end)) {
      std::vector<PortId> hosts;
      for (const CutOffPart& part : connectivity_.CutOffBy(lost)) {
        hosts.insert(hosts.end(), part.hosts.begin(), part.hosts.end());
      }
      effect.hosts_cut_off = hosts.size();
      effect.servers_cut_off = ServerList(topology_, hosts);
    }
    if (up_down_ && (is_switch ? up_down_->MayNeedSwitch(at) : up_down_->MayNeedCable(end))) {
      for (const LostPaths& paths : up_down_->LostBy(lost)) {
        effect.pairs_without_up_down += paths.pairs;
      }
    }
    if (crossings_) {
      effect.pairs_interrupted =
          is_switch ? crossings_->by_switch[at]
                    : crossings_->by_port[end] + crossings_->by_port[topology_.port(end).peer];
    }
    if (const std::vector<KeptUplinks> kept = uplinks_.After(lost); !kept.empty()) {
      effect.least_kept = kept.front();
    }
  }

  std::string NameOf(const Effect& effect) const {
    return IsSwitch(effect) ? "switch " + topology_.PortName(effect.place)
                            : "cable " + CableName(topology_, effect.place);
  }

  Witness WitnessOf(const Effect& effect, std::string_view what_it_does) const {
    return WitnessAt(topology_, "loss", {effect.place, topology_.port(effect.place).peer},
                     fmt::format("losing {} {}", NameOf(effect), what_it_does));
  }

  // Describes up to `most` of the losses that do any `harm`, worst first.
  template <class Harm, class Describe>
  std::vector<Witness> Worst(Harm harm, size_t most, Describe describe) const {
    const auto harm_of = [&](const Effect* effect) { return std::invoke(harm, *effect); };
    std::vector<const Effect*> harmful;
    for (const Effect& effect : effects_) {
      if (harm_of(&effect) > 0) harmful.push_back(&effect);
    }
    std::ranges::stable_sort(harmful, std::greater(), harm_of);
    harmful.resize(std::min(harmful.size(), most));
    std::vector<Witness> witnesses;
    witnesses.reserve(harmful.size());
    for (const Effect* effect : harmful) witnesses.push_back(describe(*effect));
    return witnesses;
  }

  std::string Summary(const Result& result, std::string_view harm) const {
    return fmt::format("{} of {} ({}, {}) would {}",
                       result.violations == 0 ? "none" : Grouped(result.violations),
                       Count(effects_.size(), "single loss", "single losses"),
                       Count(graph_.switch_count(), "switch", "switches"),
                       Count(effects_.size() - graph_.switch_count(), "cable"), harm);
  }

  static Result Measured(std::string summary, Metric metric, std::vector<Witness> worst) {
    for (Witness& witness : worst) witness.violations = 0;
    return {.status = Status::kPass,
            .summary = std::move(summary),
            .metrics = {std::move(metric)},
            .witnesses = std::move(worst)};
  }

  // Has no column for what was not checked.
  Table AllLosses() const {
    Table table{std::string(kLossesTable), {"loss", "host ports cut off"}};
    const bool has_uplinks = uplinks_.any();
    if (up_down_) table.columns.emplace_back("pairs without an up/down path");
    if (has_uplinks) table.columns.emplace_back("least share of bandwidth kept");
    if (crossings_) table.columns.emplace_back("pairs interrupted");
    for (const Effect& effect : effects_) {
      std::vector<double> values{static_cast<double>(effect.hosts_cut_off)};
      if (up_down_) values.push_back(effect.pairs_without_up_down);
      if (has_uplinks) values.push_back(effect.least_kept.share);
      if (crossings_) values.push_back(effect.pairs_interrupted);
      table.rows.push_back({NameOf(effect), std::move(values)});
    }
    return table;
  }

  const Topology& topology_;
  const SwitchGraph graph_;
  const Levels levels_;
  const Connectivity connectivity_;
  const Uplinks uplinks_;
  const std::string routes_unknown_;
  const bool adaptive_;
  std::optional<UpDownReach> up_down_;
  std::optional<Crossings> crossings_;
  std::vector<Effect> effects_;  // Worst first.
};

}  // namespace

std::vector<Result> JudgeSingleLosses(const Fabric& fabric) {
  const SingleLosses losses(fabric);
  return Identified(fabric, losses.JudgeConnected(), losses.JudgeUpDown(),
                    losses.MeasureInterrupted(), losses.MeasureBandwidth());
}

}  // namespace ibverify
