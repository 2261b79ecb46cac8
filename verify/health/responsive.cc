#include <fmt/core.h>

#include <set>

#include "verify/health/requirements.h"

namespace ibverify {
namespace {

std::string Describe(const Evidence& evidence, const Silence& silence) {
  const std::string name = NameOfPlace(evidence, {silence.node, silence.port});
  if (silence.kind == Silence::Kind::kAttribute) {
    return fmt::format("{} does not answer for its {}", name, silence.attribute);
  }
  if (silence.kind == Silence::Kind::kTwin) {
    return fmt::format("the node behind {} has GUID {}, as does {} elsewhere", name, silence.twin,
                       NameOfPlace(evidence, {silence.twin}));
  }
  return fmt::format("the link at {} is up, but the switch or host behind it does not answer",
                     name);
}

}  // namespace

Result CheckResponsive(const Subject& subject) {
  const Health* health = subject.evidence.Find<Health>();
  std::set<Silence> silences;
  for (const SweepRecord& sweep : health->sweeps) {
    silences.insert(sweep.silences.begin(), sweep.silences.end());
  }
  std::vector<Witness> witnesses;
  for (const Silence& silence : silences) {
    witnesses.push_back(
        {.text = Describe(subject.evidence, silence),
         .key = fmt::format("{}/{}{}{}", silence.node, silence.port,
                            silence.attribute.empty() ? "" : " ", silence.attribute),
         .places = {{silence.node, silence.port}}});
  }
  Result result = Judged(std::move(witnesses));
  result.summary = "every node answered";
  if (result.status == Status::kPass) return result;
  result.summary = Count(result.violations, "place") + " in the fabric could not be read";
  result.advice =
      "A hung node, a wrong --m-key or lost MADs look like this. For the last, try a longer "
      "--timeout and fewer --outstanding.";
  return result;
}

}  // namespace ibverify
