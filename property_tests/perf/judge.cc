#include "property_tests/perf/judge.h"

#include <algorithm>
#include <cmath>

#include "verify/perf/area.h"

namespace ibverify {

PerfResults JudgePerf(const Files& files, const Arguments& arguments) {
  const Area area = PerfArea();
  Documents documents;
  for (const auto& [name, bytes] : files) {
    documents.Append(ReadDocuments(name, bytes, area.formats).documents);
  }
  Evidence evidence;
  area.assemble(documents, arguments, evidence);
  const auto check = [&](std::string_view id) {
    return std::ranges::find(area.requirements, id, &Requirement::id)->check(Subject(evidence));
  };
  return {check("perf.valid"), check("perf.bandwidth"), check("perf.latency")};
}

double MetricOf(const Result& result, std::string_view name) {
  const auto found = std::ranges::find(result.metrics, name, &Metric::name);
  return found == result.metrics.end() ? NAN : found->value;
}

}  // namespace ibverify
