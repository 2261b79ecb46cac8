#include "verify/gate/baseline.h"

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
  uint64_t size = 0;
  std::vector<std::string> part_keys;
};

using Waivers = std::map<std::string_view, const Waiver*>;

std::string KeyOf(const Witness& witness) {
  return Printable(witness.key.empty() ? witness.text : witness.key);
}

// The findings that a waiver may name, by key.
std::map<std::string, Finding> FindingsOf(const Entry& entry) {
  std::map<std::string, Finding> findings;
  // A requirement that only measures lists its worst cases, which are no faults.
  if (entry.status == Status::kPass) return findings;
  for (const Witness& witness : entry.witnesses) {
    Finding& finding =
        findings.try_emplace(KeyOf(witness), Finding{witness.text, 0, 0, witness.part_keys})
            .first->second;
    finding.violations += witness.violations;
    finding.size += witness.size;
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

Waivers WaiversFor(const Baseline& baseline, const Entry& entry) {
  Waivers waivers;
  for (const Waiver& waiver : baseline.waivers) {
    if (waiver.target.Matches(entry)) waivers[waiver.finding] = &waiver;
  }
  return waivers;
}

// The waiver of a finding, or else those of all its parts; empty if there are none.
std::vector<const Waiver*> WaiversNaming(const std::string& key, const Finding& finding,
                                         const Waivers& waivers) {
  if (const auto whole = waivers.find(key); whole != waivers.end()) return {whole->second};
  std::vector<const Waiver*> parts;
  for (const std::string& part_key : finding.part_keys) {
    const auto part = waivers.find(Printable(part_key));
    if (part == waivers.end()) return {};
    parts.push_back(part->second);
  }
  return parts;
}

// How the finding is larger than `waivers` allow; empty if it is not.
std::string Growth(const Finding& finding, std::span<const Waiver* const> waivers) {
  uint64_t violations = 0;
  uint64_t size = 0;
  bool has_size = true;
  for (const Waiver* waiver : waivers) {
    violations += waiver->violations;
    size += waiver->size;
    has_size &= waiver->size > 0;
  }
  if (finding.violations > violations) {
    return fmt::format("from {} to {}", Grouped(violations),
                       Count(finding.violations, "violation"));
  }
  if (!has_size || finding.size <= size) return "";
  return fmt::format("in size from {} to {}", Grouped(size), Grouped(finding.size));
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

// Moves the witnesses that are waived. Returns how many findings no waiver names.
uint64_t Waive(const Baseline& baseline, const std::string& today, Entry& entry,
               std::set<const Waiver*>& needed) {
  const auto waivers = WaiversFor(baseline, entry);
  std::map<std::string, const Waiver*> covered;
  uint64_t fresh = 0;
  std::vector<std::string> grown;
  std::map<std::string, uint64_t> expired;
  for (const auto& [key, finding] : FindingsOf(entry)) {
    const std::vector<const Waiver*> naming = WaiversNaming(key, finding, waivers);
    needed.insert(naming.begin(), naming.end());
    const auto lapsed = std::ranges::find_if(naming, [&](const Waiver* waiver) {
      return !waiver->expires.empty() && waiver->expires < today;
    });
    if (naming.empty()) {
      ++fresh;
    } else if (lapsed != naming.end()) {
      ++expired[(*lapsed)->expires];
    } else if (std::string growth = Growth(finding, naming); !growth.empty()) {
      grown.push_back(std::move(growth));
    } else {
      covered[key] = naming.front();
    }
  }
  if (!grown.empty()) {
    entry.regressions.push_back(fmt::format("{} grew past what is waived, {}{}",
                                            Count(grown.size(), "finding"),
                                            grown.size() > 1 ? "one of them " : "", grown.front()));
  }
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
  return fresh;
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
  const uint64_t fresh = Waive(baseline, today, entry, needed);
  // A warning of a requirement that the baseline does not list is judged as if there were none.
  if (fresh > 0 && (accepted != nullptr || entry.status == Status::kFail)) {
    entry.regressions.insert(entry.regressions.begin(), Count(fresh, "new finding"));
  }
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
      const std::vector<const Waiver*> old = WaiversNaming(key, finding, known);
      baseline.waivers.push_back({target, key, finding.text, finding.violations,
                                  old.empty() ? reason : old.front()->reason,
                                  old.empty() ? expires : old.front()->expires, finding.size});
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

bool IsAccepted(const Baseline& baseline, const Entry& entry) {
  if (!entry.witnesses.empty()) return false;
  if (UnlistedViolations(entry) > 0) return WaiversFor(baseline, entry).contains(kUnlisted);
  return !entry.waived.empty() || AcceptedFor(baseline, entry) != nullptr;
}

}  // namespace ibverify
