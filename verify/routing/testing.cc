#include "verify/routing/testing.h"

#include <algorithm>
#include <cmath>

#include "src/fabric/input_error.h"
#include "verify/routing/area.h"

namespace ibverify {

Evidence RoutingEvidence(const Files& files, const Arguments& arguments) {
  const Area area = RoutingArea();
  Documents documents;
  for (const auto& [name, bytes] : files) {
    documents.Append(ReadDocuments(name, bytes, area.formats).documents);
  }
  Evidence evidence;
  area.assemble(documents, arguments, evidence);
  return evidence;
}

Results JudgeRouting(const Evidence& evidence) {
  const Subject subject(evidence);
  Results results;
  for (const Requirement& requirement : RoutingArea().requirements) {
    results[std::string(requirement.id)] = requirement.check(subject);
  }
  return results;
}

std::string Refusal(const Files& files) {
  try {
    JudgeRouting(files);
    return "";
  } catch (const InputError& error) {
    return error.what();
  }
}

double MetricOf(const Result& result, std::string_view name) {
  const auto found = std::ranges::find(result.metrics, name, &Metric::name);
  return found == result.metrics.end() ? NAN : found->value;
}

}  // namespace ibverify
