#include "verify/evidence/testing.h"

#include <algorithm>

namespace ibverify {

Evidence EvidenceOf(const Area& area, const Files& files, const Arguments& arguments) {
  Documents documents;
  Evidence evidence;
  for (const auto& [name, bytes] : files) {
    const Reading reading = ReadDocuments(name, bytes, area.formats);
    documents.Append(reading.documents);
    evidence.sources.insert(evidence.sources.end(), reading.sources.begin(), reading.sources.end());
  }
  area.assemble(documents, arguments, evidence);
  return evidence;
}

std::map<std::string, Result> ResultsOf(const Area& area, const Evidence& evidence) {
  const Subject subject(evidence);
  std::map<std::string, Result> results;
  for (const Requirement& requirement : area.requirements) {
    results[std::string(requirement.id)] = requirement.check(subject);
  }
  return results;
}

double MetricOf(const Result& result, std::string_view name, double absent) {
  const auto found = std::ranges::find(result.metrics, name, &Metric::name);
  return found == result.metrics.end() ? absent : found->value;
}

}  // namespace ibverify
