// ibdiagnet.clean
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "verify/health/requirements.h"

namespace ibverify {
namespace {

using Findings = std::vector<const IbdiagnetFinding*>;

uint64_t Total(const Findings& findings) {
  uint64_t total = 0;
  for (const IbdiagnetFinding* finding : findings) total += finding->count;
  return total;
}

// db_csv has a row for each finding, and the log a total for each stage. The log is used only
// where it counts more, as some stages write nothing to db_csv.
Findings Collect(const Health& health, bool errors) {
  Findings rows, stages;
  for (const IbdiagnetFindings& file : health.findings) {
    Findings own;
    for (const IbdiagnetFinding& finding : file.findings) {
      if (finding.is_error == errors) own.push_back(&finding);
    }
    Findings& kept = file.by_stage ? stages : rows;
    if (Total(own) > Total(kept)) kept = std::move(own);  // Of two copies, the worse.
  }
  if (Total(stages) > Total(rows) && (errors || rows.empty())) {
    rows.insert(rows.end(), stages.begin(), stages.end());
  }
  return rows;
}

std::vector<Witness> Describe(const Evidence& evidence, const Findings& findings) {
  constexpr size_t kMostSteps = 8;
  std::map<std::string, Witness> by_key;
  for (const IbdiagnetFinding* finding : findings) {
    const std::string key = fmt::format("{} {} {}/{}", finding->is_error ? "error" : "warning",
                                        finding->name, finding->node, finding->port);
    const auto [known, is_new] = by_key.try_emplace(key);
    Witness& witness = known->second;
    if (!is_new) {
      witness.violations += finding->count;
      if (witness.steps.size() < kMostSteps) witness.steps.push_back(finding->text);
      continue;
    }
    witness = {.text = fmt::format("{}: {}", finding->name, finding->text),
               .key = key,
               .violations = finding->count,
               .steps = finding->details};
    if (finding->node == Guid{}) continue;
    witness.places = {{finding->node, finding->port}};
    witness.text = NameOfPlace(evidence, witness.places.front()) + ": " + witness.text;
  }
  std::vector<Witness> witnesses;
  witnesses.reserve(by_key.size());
  for (auto& [key, witness] : by_key) witnesses.push_back(std::move(witness));
  return witnesses;
}

}  // namespace

Result CheckIbdiagnetClean(const Subject& subject) {
  const Health& health = *subject.evidence.Find<Health>();
  const Findings errors = Collect(health, /*errors=*/true);
  const Findings warnings = Collect(health, /*errors=*/false);
  Result result = Judged(Describe(subject.evidence, errors.empty() ? warnings : errors),
                         errors.empty() ? Status::kWarn : Status::kFail);
  result.summary = fmt::format("ibdiagnet recorded {} and {}",
                               errors.empty() ? "no error" : Count(Total(errors), "error"),
                               warnings.empty() ? "no warning" : Count(Total(warnings), "warning"));
  result.metrics = {{"errors", static_cast<double>(Total(errors))},
                    {"warnings", static_cast<double>(Total(warnings))}};
  return result;
}

}  // namespace ibverify
