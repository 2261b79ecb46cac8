// route.minimal: the pairs that arrive by a longer way than the working links allow.
#include "verify/routing/requirements.h"
#include "verify/routing/survey/explain.h"
#include "verify/routing/survey/route_survey.h"

namespace ibverify {

Result CheckMinimal(const Subject& subject) {
  const auto& survey = subject.Analysis<RouteSurvey>();
  if (survey.max_hops == 0) return Skipped("no pair arrives");
  Result result = JudgeFaults(survey, survey.detours.Sorted(), "pair", Status::kWarn);
  result.metrics = {{"max_hops", static_cast<double>(survey.max_hops), Better::kLower}};
  result.summary =
      fmt::format("{}; the longest has {}",
                  result.violations == 0 ? "every route is a shortest one"
                                         : Count(result.violations, "pair") + " on a detour",
                  Count(survey.max_hops, "hop"));
  return result;
}

}  // namespace ibverify
