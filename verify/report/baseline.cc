#include "verify/report/baseline.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "src/fabric/input_error.h"
#include "verify/perf/gate.h"
#include "verify/perf/samples.h"
#include "verify/report/printable.h"

namespace ibverify {
namespace {

// Stands for the violations of a warning that has more causes than it lists.
constexpr std::string_view kUnlisted = "(unlisted)";

struct Finding {
  std::string text;
  uint64_t violations = 0;
};

std::string KeyOf(const Witness& witness) {
  return Printable(witness.key.empty() ? witness.text : witness.key);
}

// The findings that a waiver may name, by key.
std::map<std::string, Finding> FindingsOf(const Entry& entry) {
  std::map<std::string, Finding> findings;
  for (const Witness& witness : entry.witnesses) {
    findings.try_emplace(KeyOf(witness), Finding{witness.text}).first->second.violations +=
        witness.violations;
  }
  if (const uint64_t rest = UnlistedViolations(entry); rest > 0 && entry.status == Status::kWarn) {
    findings[std::string(kUnlisted)] = {"violations beyond those listed", rest};
  }
  return findings;
}

// A failure that waivers cannot cover, because its witnesses do not account for it.
bool HasUnnamedFailure(const Entry& entry) {
  return entry.status == Status::kFail &&
         (entry.witnesses.empty() || UnlistedViolations(entry) > 0 || !entry.regressions.empty());
}

std::map<std::string_view, const Waiver*> WaiversFor(const Baseline& baseline, const Entry& entry) {
  std::map<std::string_view, const Waiver*> waivers;
  for (const Waiver& waiver : baseline.waivers) {
    if (waiver.target.Matches(entry)) waivers[waiver.finding] = &waiver;
  }
  return waivers;
}

const Accepted* AcceptedFor(const Baseline& baseline, const Entry& entry) {
  const auto found = std::ranges::find_if(
      baseline.requirements, [&](const Accepted& each) { return each.target.Matches(entry); });
  return found == baseline.requirements.end() ? nullptr : &*found;
}

// The origin is named only where it must be, so that files may be renamed.
Target TargetOf(const Entry& entry, const Report& report) {
  Target target{entry.id, entry.rig};
  const auto matches = [&](const Entry& other) { return target.Matches(other); };
  if (std::ranges::count_if(report.entries, matches) > 1) target.origin = entry.origin;
  return target;
}

void CompareMetrics(const Accepted& accepted, Entry& entry) {
  for (const auto& [name, before] : accepted.metrics) {
    const auto now = std::ranges::find(entry.metrics, name, &Metric::name);
    if (now == entry.metrics.end() || std::isnan(now->value)) {
      entry.regressions.push_back(name + " is no longer measured");
    } else if ((now->better == Better::kLower && now->value > before) ||
               (now->better == Better::kHigher && now->value < before)) {
      entry.regressions.push_back(fmt::format("{} {} from {} to {}", name,
                                              now->value > before ? "rose" : "fell", Figure(before),
                                              Figure(now->value)));
    }
  }
}

// Moves the witnesses that are waived, and calls all others regressions.
void Waive(const Baseline& baseline, const std::string& today, Entry& entry,
           std::set<const Waiver*>& needed) {
  const auto waivers = WaiversFor(baseline, entry);
  std::map<std::string, const Waiver*> covered;
  uint64_t fresh = 0;
  uint64_t grown = 0;
  std::map<std::string, uint64_t> expired;
  for (const auto& [key, finding] : FindingsOf(entry)) {
    const auto found = waivers.find(key);
    if (found == waivers.end()) {
      ++fresh;
      continue;
    }
    const Waiver& waiver = **needed.insert(found->second).first;
    if (!waiver.expires.empty() && waiver.expires < today) {
      ++expired[waiver.expires];
    } else if (finding.violations > waiver.violations) {
      ++grown;
    } else {
      covered[key] = &waiver;
    }
  }
  if (fresh > 0) entry.regressions.push_back(Count(fresh, "new finding"));
  if (grown > 0) entry.regressions.push_back(Count(grown, "finding") + " grew past what is waived");
  for (const auto& [day, count] : expired) {
    entry.regressions.push_back(fmt::format("{} expired after {}", Count(count, "waiver"), day));
  }
  for (Witness& witness : std::exchange(entry.witnesses, {})) {
    if (const auto found = covered.find(KeyOf(witness)); found != covered.end()) {
      entry.waived.push_back({std::move(witness), found->second->reason, found->second->expires});
    } else {
      entry.witnesses.push_back(std::move(witness));
    }
  }
}

void Judge(const Baseline& baseline, const std::string& today, Entry& entry,
           std::set<const Waiver*>& needed) {
  const Accepted* accepted = AcceptedFor(baseline, entry);
  if (entry.status == Status::kSkipped) {
    if (accepted == nullptr) return;
    entry.status = Status::kFail;
    entry.regressions.emplace_back("used to be checked, and now is not");
    return;
  }
  const bool unnamed_failure = HasUnnamedFailure(entry);
  Waive(baseline, today, entry, needed);
  if (accepted != nullptr) {
    // Such as credit loops once adaptive routing is on: no violation, but no proof either.
    if (accepted->passed && entry.status == Status::kWarn && entry.violations == 0) {
      entry.regressions.emplace_back("used to pass, and now warns");
    }
    CompareMetrics(*accepted, entry);
  }
  if (unnamed_failure || !entry.regressions.empty()) {
    entry.status = Status::kFail;
  } else if (entry.status == Status::kFail) {
    entry.status = Status::kWarn;
  }
}

}  // namespace

Baseline Accept(const Report& report, const Baseline& earlier, const std::string& reason,
                const std::string& expires) {
  Baseline baseline;
  for (const Entry& entry : report.entries) {
    const Table* samples = FindSamples(entry);
    if (samples != nullptr && samples->rows.empty()) samples = nullptr;
    if (entry.status == Status::kSkipped && samples == nullptr) continue;
    if (HasUnnamedFailure(entry)) {
      throw InputError(fmt::format(
          "cannot accept {}: it fails for more than the findings that it lists, and a waiver "
          "must name its finding",
          entry.id));
    }
    const Target target = TargetOf(entry, report);
    Accepted& accepted = baseline.requirements.emplace_back(
        Accepted{.target = target, .passed = entry.status == Status::kPass});
    if (samples != nullptr) accepted.samples = *samples;
    for (const Metric& metric : entry.metrics) {
      // Measurements are noisy, and only the gate may compare them.
      if (samples == nullptr && metric.better != Better::kNeither && !std::isnan(metric.value)) {
        accepted.metrics[metric.name] = metric.value;
      }
    }
    const auto known = WaiversFor(earlier, entry);
    for (const auto& [key, finding] : FindingsOf(entry)) {
      const auto old = known.find(key);
      baseline.waivers.push_back({target, key, finding.text, finding.violations,
                                  old == known.end() ? reason : old->second->reason,
                                  old == known.end() ? expires : old->second->expires});
    }
  }
  return baseline;
}

void CompareSamples(const Baseline& baseline, Report& report) {
  for (Entry& entry : report.entries) {
    const Accepted* accepted = AcceptedFor(baseline, entry);
    const bool had_samples = accepted != nullptr && accepted->samples;
    if (had_samples || FindSamples(entry) != nullptr) {
      ApplyThroughputGate(entry, had_samples ? *accepted->samples : Table());
    }
  }
}

void ApplyBaseline(const Baseline& baseline, const std::string& today, Report& report) {
  for (const Accepted& accepted : baseline.requirements) {
    const Target& target = accepted.target;
    if (std::ranges::none_of(report.entries,
                             [&](const Entry& entry) { return target.Matches(entry); })) {
      Entry missing{Skipped("this run has no such result"), target.rig, target.origin};
      missing.id = target.id;
      report.entries.push_back(std::move(missing));
    }
  }
  std::set<const Waiver*> needed;
  for (Entry& entry : report.entries) Judge(baseline, today, entry, needed);
  if (const uint64_t idle = baseline.waivers.size() - needed.size(); idle > 0) {
    report.notes.push_back(
        fmt::format("the baseline has {} that no finding needs", Count(idle, "waiver")));
  }
}

}  // namespace ibverify
