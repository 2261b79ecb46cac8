// route.reachable, route.loop-free and route.switch-reachable: the routes that never arrive.
#include "src/formats/unicast/lmc.h"
#include "verify/routing/requirements.h"
#include "verify/routing/survey/explain.h"
#include "verify/routing/survey/route_survey.h"

namespace ibverify {
namespace {

// What a summary must add where routing is adaptive.
std::string_view Scope(const Fabric& fabric, const RouteSurvey& survey) {
  if (HasUnknownGroups(fabric)) return " (adaptive ports not checked)";
  return survey.adaptive ? ", over every adaptive branch" : "";
}

// Where the evidence records no LMC, LIDs that every table lacks look like LIDs that no port has.
void WarnIfLmcIsInDoubt(const Topology& topology, Result& result) {
  if (result.status != Status::kPass || !LmcIsInDoubt(topology)) return;
  const unsigned lmc = topology.port(topology.hosts().front()).lmc;
  result.status = Status::kWarn;
  result.summary += fmt::format(" if the LMC is {}, but it may be higher", lmc);
  result.witnesses = {{.text = "the evidence records no LMC, and the hosts' LIDs are spaced for a "
                               "higher one, whose further LIDs would have no route",
                       .key = "lmc-in-doubt",
                       .violations = 0}};
  result.advice = "Give the LMC that the subnet manager is set to with --lmc.";
}

}  // namespace

Result CheckReachable(const Subject& subject) {
  const auto& survey = subject.Analysis<RouteSurvey>();
  Result result = JudgeFaults(survey, survey.lost_pairs.Sorted(), "pair", Status::kFail);
  result.metrics = {{"pairs", static_cast<double>(survey.pairs)}};
  result.summary =
      result.violations == 0
          ? fmt::format("all {} pairs arrive{}", Grouped(survey.pairs),
                        Scope(*subject.evidence.fabric, survey))
          : fmt::format("{} of {} pairs {}", Grouped(result.violations), Grouped(survey.pairs),
                        survey.adaptive ? "have a branch that never arrives" : "never arrive");
  WarnIfLmcIsInDoubt(subject.evidence.fabric->topology, result);
  return result;
}

Result CheckLoopFree(const Subject& subject) {
  const auto& survey = subject.Analysis<RouteSurvey>();
  std::vector<FaultCount> loops = survey.lost_pairs.Sorted();
  std::erase_if(loops, [](const FaultCount& count) { return count.blame.fault() != Fault::kLoop; });
  Result result = JudgeFaults(survey, loops, "pair", Status::kFail);
  result.summary = result.violations == 0
                       ? fmt::format("no route comes back to a switch{}",
                                     Scope(*subject.evidence.fabric, survey))
                       : Count(result.violations, "pair") +
                             (survey.adaptive ? " with a branch that loops" : " caught in a loop");
  return result;
}

Result CheckSwitchReachable(const Subject& subject) {
  const auto& survey = subject.Analysis<RouteSurvey>();
  if (survey.switch_routes == 0) return Skipped("the fabric has no switch");
  Result result = JudgeFaults(survey, survey.lost_switch_routes.Sorted(), "route", Status::kWarn);
  result.metrics = {{"routes", static_cast<double>(survey.switch_routes)}};
  result.summary = result.violations == 0
                       ? "every host reaches every switch"
                       : fmt::format("{} of {} routes from hosts to switches never arrive",
                                     Grouped(result.violations), Grouped(survey.switch_routes));
  return result;
}

}  // namespace ibverify
