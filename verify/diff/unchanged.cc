#include "verify/diff/requirements.h"

namespace ibverify {
namespace {

// Describes the cables of one state that the other lacks.
void FindCables(const Counterparts& match, std::string_view verb, bool states,
                std::vector<Witness>& witnesses) {
  const Topology& topology = match.from;
  for (PortId id = 0; id < topology.ports().size(); ++id) {
    const Port& port = topology.port(id);
    if (port.peer < id || !match.CableDiffers(id)) continue;
    std::string_view change = verb;
    if (match.HasCable(id)) {
      if (!states) continue;
      change = topology.CarriesData(id) ? "became Active" : "is no longer Active";
    }
    witnesses.push_back(
        {.text = fmt::format("the cable from {} to {} {}", topology.PortName(id),
                             topology.PortName(port.peer), change),
         .key = fmt::format("{} {} {}", topology.PortKey(id), topology.PortKey(port.peer), change),
         .places = {{topology.node(port.node).guid, port.number}}});
  }
}

}  // namespace

Result CheckUnchanged(const Matching& matching) {
  std::vector<Witness> witnesses;
  FindCables(matching.forward, "is gone", /*states=*/false, witnesses);
  FindCables(matching.backward, "is new", /*states=*/true, witnesses);
  Result result = Judged(std::move(witnesses), Status::kWarn);
  result.summary =
      result.violations == 0
          ? fmt::format("the same {}", Count(matching.forward.to.cable_count(), "cable"))
          : fmt::format("{} changed", Count(result.violations, "cable"));
  return result;
}

}  // namespace ibverify
