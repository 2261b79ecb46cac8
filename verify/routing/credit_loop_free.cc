// route.credit-loop-free and route.management-credit-loop-free: the channels that routes wait on
// form no cycle.
#include <algorithm>

#include "verify/routing/credit/credit_loop.h"
#include "verify/routing/requirements.h"
#include "verify/routing/survey/route_survey.h"

namespace ibverify {
namespace {

// The loops once management routes are added. Without any, the other routes have none either,
// which saves a healthy fabric the second search.
struct LoopsWithManagement {
  explicit LoopsWithManagement(const Subject& subject) {
    const auto& survey = subject.Analysis<RouteSurvey>();
    DependencyGraph all = survey.dependencies;
    all.Merge(survey.management);
    loops = all.CreditLoops();
  }
  std::vector<CreditLoop> loops;
};

// A cycle of static routes is a certain risk, so it is shown rather than a shorter adaptive one.
void PreferStaticCycles(const Fabric& fabric, const DependencyGraph& dependencies,
                        std::vector<CreditLoop>& loops) {
  const RouteSurvey static_routes(fabric, Forwarding::Groups::kIgnored);
  for (const CreditLoop& found : static_routes.dependencies.CreditLoops()) {
    if (!dependencies.HasCycle(found.cycle)) continue;
    for (CreditLoop& loop : loops) {
      if (loop.Has(found.cycle.front())) loop.cycle = found.cycle;
    }
  }
}

struct DataLoops {
  explicit DataLoops(const Subject& subject) {
    if (subject.Analysis<LoopsWithManagement>().loops.empty()) return;
    const auto& survey = subject.Analysis<RouteSurvey>();
    loops = survey.dependencies.CreditLoops();
    if (survey.adaptive && !loops.empty()) {
      PreferStaticCycles(*subject.evidence.fabric, survey.dependencies, loops);
    }
  }
  std::vector<CreditLoop> loops;
};

std::string Assumptions(const Fabric& fabric, const RouteSurvey& survey) {
  const std::string lanes = !fabric.path_sls ? "on one VL"
                            : fabric.sl2vl   ? "with the path SLs and SL2VL tables given"
                                             : "with the path SLs given, taking SL n as VL n";
  return survey.adaptive ? lanes + ", over every adaptive branch" : lanes;
}

// Routes that cannot close a loop even if all share one VL need no SLs.
bool MissingSlsMatter(const RouteSurvey& survey) {
  if (survey.management_without_sls.empty()) return false;
  DependencyGraph all = survey.dependencies;
  all.Merge(survey.management);
  all.Merge(survey.management_without_sls);
  return !all.OnFewerVls(1).CreditLoops().empty();
}

// Many ports have only four data VLs, on which SL 4 shares a VL with SL 0.
void WarnIfTooManyVlsAreAssumed(const Fabric& fabric, const RouteSurvey& survey, Result& result) {
  constexpr unsigned kVlsOfSmallPorts = 4;
  if (result.status != Status::kPass || !fabric.path_sls || fabric.sl2vl ||
      survey.dependencies.OnFewerVls(kVlsOfSmallPorts).CreditLoops().empty()) {
    return;
  }
  result.status = Status::kWarn;
  result.witnesses = {{.text =
                           "there is a credit loop if the ports have only four data VLs, and no "
                           "SL2VL tables show that they have more",
                       .key = "vls-assumed",
                       .violations = 0}};
  result.advice = "Add the SL2VL tables to the evidence: `ibverify snapshot` saves them.";
}

}  // namespace

Result CheckCreditLoopFree(const Subject& subject) {
  const Fabric& fabric = *subject.evidence.fabric;
  const auto& survey = subject.Analysis<RouteSurvey>();
  const std::vector<CreditLoop>& loops = subject.Analysis<DataLoops>().loops;
  if (loops.empty() && survey.max_hops == 0) return Skipped("no pair arrives");
  Result result = Judged(DescribeCreditLoops(fabric, loops, kDataTraffic));
  result.summary = CountCreditLoops(loops.size()) + " " + Assumptions(fabric, survey);
  QualifyCreditVerdict(fabric, result);
  WarnIfTooManyVlsAreAssumed(fabric, survey, result);
  return result;
}

Result CheckManagementCreditLoopFree(const Subject& subject) {
  const Fabric& fabric = *subject.evidence.fabric;
  const auto& survey = subject.Analysis<RouteSurvey>();
  std::vector<CreditLoop> loops = subject.Analysis<LoopsWithManagement>().loops;
  if (loops.empty() && survey.max_hops == 0) return Skipped("no pair arrives");
  if (loops.empty() && MissingSlsMatter(survey)) {
    return Skipped("it depends on the SLs of the routes to and from switches, which are not given");
  }
  if (loops.empty() && HasUnknownGroups(fabric)) {
    return Skipped("adaptive routing is on, and its groups are not given: add ibdiagnet2.far");
  }
  const std::vector<CreditLoop>& data_loops = subject.Analysis<DataLoops>().loops;
  const auto first_known =
      std::stable_partition(loops.begin(), loops.end(), [&](const CreditLoop& loop) {
        return std::ranges::none_of(
            data_loops, [&](const CreditLoop& data) { return loop.Has(data.cycle[0]); });
      });
  const std::span known(first_known, loops.end());
  std::vector<Witness> witnesses =
      DescribeCreditLoops(fabric, {loops.begin(), first_known}, kDataTraffic | kManagementTraffic);
  if (!known.empty()) {
    witnesses.push_back(
        {.text = Count(known.size(), "loop") + " that route.credit-loop-free shows already",
         .key = "loops of data routes",
         .violations = known.size()});
  }
  Result result = Judged(std::move(witnesses), Status::kWarn);
  result.summary =
      fmt::format("{} with the routes to and from switches and among aggregation nodes",
                  CountCreditLoops(loops.size()));
  return result;
}

}  // namespace ibverify
