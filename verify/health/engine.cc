// sm.engine
#include <fmt/core.h>

#include "src/formats/health/routing_log.h"
#include "verify/health/requirements.h"

namespace ibverify {

Result CheckEngine(const Subject& subject) {
  std::vector<Witness> fallbacks;
  std::string routed_by;
  uint64_t earlier = 0;
  for (const RoutingLog& log : *subject.evidence.Find<std::vector<RoutingLog>>()) {
    routed_by = log.engine;
    earlier += log.earlier_fallbacks;
    for (const RoutingLog::Failure& failure : log.failures) {
      fallbacks.push_back(
          {.text = fmt::format("{} {}, and {} ({}:{})", failure.engine, failure.what,
                               log.engine.empty() ? "no engine routed the fabric"
                                                  : log.engine + " routed the fabric",
                               log.file, failure.line),
           .key = fmt::format("{} to {}", failure.engine, log.engine.empty() ? "none" : log.engine),
           .steps = failure.reasons});
    }
  }
  Result result = Judged(std::move(fallbacks), Status::kWarn);
  result.summary =
      result.violations == 0
          ? fmt::format("{} made the latest routes, with no fallback", routed_by)
          : fmt::format("OpenSM fell back from {}", Count(result.violations, "engine"));
  if (earlier != 0)
    result.summary += fmt::format("; it fell back {} before", Count(earlier, "time"));
  if (result.violations != 0) {
    result.advice =
        "Routes from a fallback engine may have credit loops. Mend the cabling or the root GUID "
        "file, or add no_fallback to routing_engine.";
  }
  return result;
}

}  // namespace ibverify
