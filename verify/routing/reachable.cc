// route.reachable, route.loop-free and route.switch-reachable: the routes that never arrive.
#include "verify/routing/explain.h"
#include "verify/routing/requirements.h"
#include "verify/routing/route_survey.h"

namespace ibverify {

Result CheckReachable(const Subject& subject) {
  const auto& survey = subject.Analysis<RouteSurvey>();
  Result result =
      JudgeAccounts(*subject.evidence.fabric, survey.lost_pairs.Accounts(), "pair", Status::kFail);
  result.metrics = {{"pairs", static_cast<double>(survey.pairs)}};
  result.summary = result.violations == 0
                       ? fmt::format("all {} pairs arrive", Grouped(survey.pairs))
                       : fmt::format("{} of {} pairs never arrive", Grouped(result.violations),
                                     Grouped(survey.pairs));
  return result;
}

Result CheckLoopFree(const Subject& subject) {
  std::vector<Account> loops = subject.Analysis<RouteSurvey>().lost_pairs.Accounts();
  std::erase_if(loops,
                [](const Account& account) { return account.blame.fault() != Fault::kLoop; });
  Result result = JudgeAccounts(*subject.evidence.fabric, loops, "pair", Status::kFail);
  result.summary = result.violations == 0 ? "no route comes back to a switch"
                                          : Count(result.violations, "pair") + " caught in a loop";
  return result;
}

Result CheckSwitchReachable(const Subject& subject) {
  const auto& survey = subject.Analysis<RouteSurvey>();
  if (survey.switch_routes == 0) return Skipped("the fabric has no switch");
  Result result = JudgeAccounts(*subject.evidence.fabric, survey.lost_switch_routes.Accounts(),
                                "route", Status::kWarn);
  result.metrics = {{"routes", static_cast<double>(survey.switch_routes)}};
  result.summary = result.violations == 0
                       ? "every host reaches every switch"
                       : fmt::format("{} of {} routes from hosts to switches never arrive",
                                     Grouped(result.violations), Grouped(survey.switch_routes));
  return result;
}

}  // namespace ibverify
