// route.credit-loop-free: the channels that routes wait on form no cycle.
#include "verify/routing/credit_loop.h"
#include "verify/routing/requirements.h"
#include "verify/routing/route_survey.h"

namespace ibverify {

Result CheckCreditLoopFree(const Subject& subject) {
  const Fabric& fabric = *subject.evidence.fabric;
  const auto& survey = subject.Analysis<RouteSurvey>();
  std::vector<Witness> loops;
  for (const std::vector<Channel>& cycle : survey.dependencies.ShortestCycles()) {
    loops.push_back(DescribeCreditLoop(fabric, cycle));
  }
  if (loops.empty() && survey.max_hops == 0) return Skipped("no pair arrives");
  Result result = Judged(std::move(loops));
  result.summary = fmt::format(
      "{} {}", result.violations == 0 ? "no credit loop" : Count(result.violations, "credit loop"),
      !fabric.path_sls ? "on one VL"
      : fabric.sl2vl   ? "with the path SLs and SL2VL tables given"
                       : "with the path SLs given, taking SL n as VL n");
  QualifyCreditVerdict(fabric, result);
  return result;
}

}  // namespace ibverify
