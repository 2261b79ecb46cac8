#include "verify/gate/gate.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "src/fabric/input_error.h"
#include "verify/check.h"
#include "verify/gate/coverage.h"

namespace ibverify {
namespace {

// Removes the parts that `only` leaves out, and returns them.
Baseline TakeUnselected(std::span<const std::string> only, Baseline& baseline) {
  const auto take = [&](auto& parts) {
    const auto rest = std::stable_partition(parts.begin(), parts.end(), [&](const auto& part) {
      return Selects(only, part.target.id);
    });
    std::decay_t<decltype(parts)> taken;
    std::move(rest, parts.end(), std::back_inserter(taken));
    parts.erase(rest, parts.end());
    return taken;
  };
  return {take(baseline.requirements), take(baseline.waivers)};
}

// Adds `topology.unchanged` for each run that had a fabric and gave no such result itself, as
// `diff` does. Returns the origins of those entries.
std::set<std::string> AddFabricEntries(Report& report) {
  std::set<std::string> origins;
  const auto add = [&](const Provenance& run, const std::string& origin) {
    const auto is_given = [&](const Entry& entry) {
      return entry.id == kUnchangedId && entry.origin == origin;
    };
    if (!run.fabric || std::ranges::any_of(report.entries, is_given)) return;
    // After the others of its area, where it is listed.
    const auto last = std::find_if(report.entries.rbegin(), report.entries.rend(),
                                   [](auto& e) { return AreaOf(e.id) == AreaOf(kUnchangedId); });
    report.entries.insert(last.base(), Entry{CountsOf(*run.fabric), run.rig, origin});
    origins.insert(origin);
  };
  for (const Provenance& run : report.merged) {
    add({.rig = run.rig.empty() ? report.provenance.rig : run.rig, .fabric = run.fabric},
        run.origin);
  }
  if (report.merged.empty()) add(report.provenance, "");
  return origins;
}

// Where the baseline lists the cables, they say more than the counts do.
void CompareCables(const Topology& topology, Baseline& baseline, Report& report) {
  const auto entry = std::ranges::find(report.entries, kUnchangedId, &Entry::id);
  if (entry == report.entries.end()) return;
  for (Accepted& accepted : baseline.requirements) {
    if (!accepted.fabric || !accepted.target.Matches(*entry)) continue;
    static_cast<Result&>(*entry) = CompareWithHeld(*accepted.fabric, topology);
    accepted.metrics.clear();
  }
}

// A fabric that the baseline does not hold was compared with nothing, which is no pass.
void SkipUnheldFabrics(const Baseline& baseline, const std::set<std::string>& origins,
                       Report& report) {
  for (Entry& entry : report.entries) {
    const auto holds = [&](const Accepted& accepted) { return accepted.target.Matches(entry); };
    if (entry.id != kUnchangedId || !origins.contains(entry.origin) ||
        std::ranges::any_of(baseline.requirements, holds)) {
      continue;
    }
    entry.status = Status::kSkipped;
    entry.reason = "the baseline does not hold this fabric: write it again";
  }
}

void CheckDropped(const Renewal& renewal, const Baseline& replaced, const Baseline& renewed,
                  Report& report) {
  std::vector<std::string> allowed;
  std::vector<std::string> refused;
  for (const Accepted& before : replaced.requirements) {
    const Target& target = before.target;
    const auto keeps = [&](const Accepted& now) {
      return now.target.id == target.id && now.target.rig == target.rig &&
             (target.origin.empty() || now.target.origin == target.origin);
    };
    const auto checks = [&](const Entry& entry) {
      return target.Matches(entry) && entry.checked();
    };
    if (std::ranges::any_of(renewed.requirements, keeps) ||
        std::ranges::any_of(report.entries, checks)) {
      continue;
    }
    const bool may_go = !renewal.drop.empty() && Selects(renewal.drop, target.id);
    (may_go ? allowed : refused)
        .push_back(Label({{.id = target.id}, target.rig}) +
                   (target.origin.empty() ? "" : " from " + target.origin));
  }
  if (!refused.empty()) {
    throw InputError(fmt::format(
        "the baseline would lose {} that this run did not check: {}. Give the evidence, keep them "
        "with --only, or let them go with --drop",
        Count(refused.size(), "requirement"), fmt::join(refused, ", ")));
  }
  if (!allowed.empty()) {
    report.notes.push_back(fmt::format("dropped from the baseline: {}", fmt::join(allowed, ", ")));
  }
}

// What `only` leaves out stays as it was.
Baseline Renew(const GateOptions& options, const Topology* held, Report& report) {
  const Renewal& renewal = *options.renewal;
  Baseline earlier = renewal.replaced.value_or(options.baseline.value_or(Baseline()));
  Baseline whole = TakeUnselected(options.only, earlier);
  Baseline accepted = Accept(report, earlier, renewal.reason, renewal.expires);
  if (renewal.replaced) CheckDropped(renewal, earlier, accepted, report);
  for (Accepted& each : accepted.requirements) {
    if (held != nullptr && each.target.id == kUnchangedId) each.fabric = Hold(*held);
    whole.requirements.push_back(std::move(each));
  }
  std::ranges::move(accepted.waivers, std::back_inserter(whole.waivers));
  std::ranges::stable_sort(whole.requirements, {}, &Accepted::target);
  std::ranges::stable_sort(whole.waivers, {}, &Waiver::target);
  return whole;
}

void FailWarnings(const Baseline& baseline, Report& report) {
  for (Entry& entry : report.entries) {
    if (entry.status != Status::kWarn || IsAccepted(baseline, entry)) continue;
    entry.status = Status::kFail;
    entry.advice +=
        fmt::format("{}This warning fails because of --strict.", entry.advice.empty() ? "" : " ");
  }
}

void AddScope(Report& report) {
  for (const Entry& entry : report.entries) {
    for (const std::string& limit : entry.scope) {
      if (std::ranges::count(report.scope, limit) == 0) report.scope.push_back(limit);
    }
  }
}

}  // namespace

std::optional<Baseline> ApplyGate(GateOptions options, const Topology* topology, Report& report) {
  const bool has_baseline = options.baseline || options.renewal;
  const std::set<std::string> fabrics =
      has_baseline ? AddFabricEntries(report) : std::set<std::string>();
  if (!fabrics.contains("")) topology = nullptr;
  KeepSelected(options.only, report);
  AddScope(report);

  std::optional<Baseline> renewed;
  // Before any comparison: a baseline records the measurements, not what the gate made of them.
  if (options.renewal) renewed = Renew(options, topology, report);
  Baseline baseline =
      options.baseline ? std::move(*options.baseline) : renewed.value_or(Baseline());
  const size_t left_out = TakeUnselected(options.only, baseline).requirements.size();
  if (options.baseline) {
    CompareSamples(baseline, report);
    if (left_out > 0) {
      report.notes.push_back(
          fmt::format("--only leaves out {} of the baseline", Count(left_out, "requirement")));
    }
  } else {
    // Samples are there for a later run: this one has nothing to compare them with.
    std::erase_if(baseline.requirements, [](auto& each) { return each.samples.has_value(); });
  }
  if (topology != nullptr) CompareCables(*topology, baseline, report);
  SkipUnheldFabrics(baseline, fabrics, report);

  RequireCoverage(report, options.only, options.required);
  if (has_baseline) {
    ApplyBaseline(baseline, fmt::format("{:%F}", fmt::gmtime(std::time(nullptr))), report);
  }
  if (options.strict) FailWarnings(baseline, report);
  return renewed;
}

}  // namespace ibverify
