#include "verify/report/fold.h"

#include <algorithm>

namespace ibverify {
namespace {

Witness& WitnessOf(Witness& witness) { return witness; }
Witness& WitnessOf(Waived& waived) { return waived.witness; }

// Returns how many violations `total` gained.
template <class Finding>
uint64_t FoldFindings(std::vector<Finding> next, std::vector<Finding>& total) {
  if (next.empty()) return 0;
  const auto key = [](const Witness& each) { return each.key.empty() ? each.text : each.key; };
  std::map<std::string, size_t> known;
  for (size_t i = 0; i < total.size(); ++i) known.emplace(key(WitnessOf(total[i])), i);
  uint64_t gained = 0;
  for (Finding& finding : next) {
    const Witness& witness = WitnessOf(finding);
    const auto twin = known.find(key(witness));
    if (twin == known.end()) {
      gained += witness.violations;
      if (total.size() < kMaxWitnesses) total.push_back(std::move(finding));
      continue;
    }
    Witness& kept = WitnessOf(total[twin->second]);
    gained += witness.violations - std::min(witness.violations, kept.violations);
    kept.violations = std::max(kept.violations, witness.violations);
    kept.size = std::max(kept.size, witness.size);
  }
  return gained;
}

void FoldMetrics(const std::vector<Metric>& next, std::vector<Metric>& total) {
  for (const Metric& metric : next) {
    const auto kept = std::ranges::find(total, metric.name, &Metric::name);
    if (kept == total.end()) {
      total.push_back(metric);
    } else {
      kept->value = metric.better == Better::kHigher ? std::min(kept->value, metric.value)
                                                     : std::max(kept->value, metric.value);
    }
  }
}

template <class T, class Key>
void AddNew(const std::vector<T>& next, std::vector<T>& total, Key key) {
  for (const T& item : next) {
    if (std::ranges::count(total, std::invoke(key, item), key) == 0) total.push_back(item);
  }
}

}  // namespace

void Fold(const Entry& next, Entry& total) {
  if (total.status == Status::kSkipped) {
    total = next;
    return;
  }
  if (next.status == Status::kSkipped) return;
  if (Worse(next.status, total.status) != total.status) {
    total.status = next.status;
    total.summary = next.summary;
    total.advice = next.advice;
  }
  const uint64_t unlisted = UnlistedViolations(next);
  total.violations += unlisted - std::min(unlisted, UnlistedViolations(total));
  total.violations += FoldFindings(next.witnesses, total.witnesses);
  total.violations += FoldFindings(next.waived, total.waived);
  total.witnesses_left_out = std::max(total.witnesses_left_out, next.witnesses_left_out);
  FoldMetrics(next.metrics, total.metrics);
  AddNew(next.regressions, total.regressions, std::identity());
  AddNew(next.tables, total.tables, &Table::name);
}

}  // namespace ibverify
