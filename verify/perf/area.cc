#include "verify/perf/area.h"

#include "src/formats/perftest/collect.h"
#include "src/formats/perftest/formats.h"
#include "verify/perf/measurements.h"

namespace ibverify {
namespace {

void AssemblePerf(const PerfOptions& options, Documents& documents, Evidence& evidence) {
  Measurements measured{.runs = CollectPerftestRuns(documents),
                        .min_gbps = options.min_gbps,
                        .max_usec = options.max_usec};
  if (!measured.runs.empty() || !measured.min_gbps.empty() || !measured.max_usec.empty()) {
    evidence.Attach(std::move(measured));
  }
}

}  // namespace

Area PerfArea(const PerfOptions& options) {
  return {.formats = {PerftestTextFormat(), PerftestJsonFormat(), PerftestRowsFormat(),
                      PerftestRunListFormat(), PerftestCompanionFormat()},
          .assemble = std::bind_front(AssemblePerf, options),
          .requirements = {{"perf.valid", CheckPerfValid},
                           {"perf.bandwidth", CheckBandwidth},
                           {"perf.latency", CheckLatency}}};
}

}  // namespace ibverify
