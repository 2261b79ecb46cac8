#include "verify/evidence/testing.h"

#include <algorithm>

namespace ibverify {

Evidence EvidenceOf(std::span<const Area> areas, const Files& files) {
  const std::vector<Format> formats = FormatsOf(areas);
  Reading all;
  for (const auto& [name, bytes] : files) {
    const Reading reading = ReadDocuments(name, bytes, formats);
    all.documents.Append(reading.documents);
    std::ranges::copy(reading.sources, std::back_inserter(all.sources));
  }
  return Assemble(areas, std::move(all));
}

std::map<std::string, Result> ResultsOf(std::span<const Area> areas, const Evidence& evidence) {
  const Subject subject(evidence);
  std::map<std::string, Result> results;
  for (const Area& area : areas) {
    for (const Requirement& requirement : area.requirements) {
      results[std::string(requirement.id)] = Judge(requirement, subject);
    }
  }
  return results;
}

double MetricOf(const Result& result, std::string_view name, double absent) {
  const auto found = std::ranges::find(result.metrics, name, &Metric::name);
  return found == result.metrics.end() ? absent : found->value;
}

}  // namespace ibverify
