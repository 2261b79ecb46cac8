#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "verify/health/requirements.h"

namespace ibverify {
namespace {

using Sms = std::map<Guid, SmRecord>;

Witness WitnessOf(const Evidence& evidence, const SmRecord& sm) {
  constexpr std::string_view kStates[] = {"is not active", "is discovering", "stands by",
                                          "is master"};
  Witness witness{.key = fmt::format("{}", sm.guid)};
  std::string name = witness.key;
  if (evidence.fabric) {
    const Topology& topology = evidence.fabric->topology;
    if (const PortId id = topology.FindPort(sm.guid); id != kNone) {
      name = topology.PortName(id);
      witness.places = {{topology.node(topology.port(id).node).guid, topology.port(id).number}};
    }
  }
  witness.text = sm.state
                     ? fmt::format("the SM on {} (lid {}, priority {}) {}", name, sm.lid,
                                   sm.priority, kStates[Raw(*sm.state)])
                     : fmt::format("{} (lid {}) has its IsSM bit set, but its SM does not answer",
                                   name, sm.lid);
  return witness;
}

Result NoMaster(const Evidence& evidence, const Sms& sms) {
  Witness witness{.text = "no SM is master, so nothing will react to a change", .key = "no master"};
  for (const auto& [guid, sm] : sms) witness.steps.push_back(WitnessOf(evidence, sm).text);
  Result result = Judged({witness});
  result.summary = sms.empty() ? "no SM is running" : "no SM is master";
  return result;
}

Result Judge(const Evidence& evidence, const Sms& sms, bool complete) {
  std::vector<Witness> masters, silent;
  for (const auto& [guid, sm] : sms) {
    if (sm.state == SmState::kMaster) masters.push_back(WitnessOf(evidence, sm));
    if (!sm.state) silent.push_back(WitnessOf(evidence, sm));
  }
  if (masters.size() > 1) {
    Result result = Judged(masters);
    result.summary = fmt::format("{} SMs are master at once", masters.size());
    result.advice =
        "Stop all but one. SMs with different sm_key settings do not yield to each other.";
    return result;
  }
  if (!complete && (sms.size() < 2 || masters.empty())) {
    return Skipped(
        "sminfo tells of one SM at a time: add that of each other SM, or `saquery SMIR`");
  }
  if (masters.empty()) return NoMaster(evidence, sms);
  Result result = Judged(silent, Status::kWarn);
  result.summary = fmt::format("{}, of {}", masters[0].text, Count(sms.size(), "SM"));
  return result;
}

int Severity(const Result& result) {
  constexpr Status kOrder[] = {Status::kSkipped, Status::kPass, Status::kWarn, Status::kFail};
  return std::ranges::find(kOrder, result.status) - kOrder;
}

}  // namespace

// Complete surveys may be of different times, between which the master may
// rightly change, so each is judged apart. Single answers are judged together.
Result CheckSingleMaster(const Subject& subject) {
  const Health* health = subject.evidence.Find<Health>();
  std::vector<Result> results;
  Sms answers;
  for (const SmSurvey& survey : health->surveys) {
    Sms own;
    for (const SmRecord& sm : survey.sms) (survey.complete ? own : answers)[sm.guid] = sm;
    if (survey.complete) results.push_back(Judge(subject.evidence, own, /*complete=*/true));
  }
  results.push_back(Judge(subject.evidence, answers, /*complete=*/false));
  return std::ranges::max(results, {}, Severity);
}

}  // namespace ibverify
