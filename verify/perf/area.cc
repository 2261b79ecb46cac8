#include "verify/perf/area.h"

#include "src/formats/nccl/nccl_tests.h"
#include "src/formats/perftest/collect.h"
#include "src/formats/perftest/formats.h"
#include "verify/perf/measurements.h"

namespace ibverify {
namespace {

void AssemblePerf(const PerfOptions& options, Documents& documents, Evidence& evidence) {
  Measurements measured{.runs = CollectPerftestRuns(documents, evidence.sources),
                        .min_gbps = options.min_gbps,
                        .max_usec = options.max_usec};
  // Any program may name a file so. One that is a run's has just failed that run.
  for (SourceFile& source : evidence.sources) {
    if (source.unreadable && source.format == kPerftestCompanion) source.format.clear();
  }
  if (!measured.runs.empty() || !measured.min_gbps.empty() || !measured.max_usec.empty()) {
    evidence.Attach(std::move(measured));
  }
}

constexpr std::string_view kNoMeasurements = "no perftest or nccl-tests output was given";
// A floor that no run measured fails, so a floor alone counts as something to judge.
constexpr EvidenceKind kMeasurements{kNoMeasurements, Has<Measurements>};
constexpr EvidenceKind kRuns{
    kNoMeasurements,
    [](const Evidence& evidence) {
      return Has<Measurements>(evidence) && !evidence.Find<Measurements>()->runs.empty();
    },
    [](const Evidence& evidence) { return NamedFile(evidence, {kPerftestRunList}); }};

}  // namespace

Area PerfArea(const PerfOptions& options) {
  return {.formats = {PerftestTextFormat(), PerftestJsonFormat(), PerftestRowsFormat(),
                      NcclTestsFormat(), PerftestRunListFormat(), PerftestCompanionFormat()},
          .assemble = std::bind_front(AssemblePerf, options),
          .requirements = {{"perf.valid", CheckPerfValid, {kRuns}},
                           {"perf.bandwidth", CheckBandwidth, {kMeasurements}},
                           {"perf.latency", CheckLatency, {kMeasurements}}}};
}

}  // namespace ibverify
