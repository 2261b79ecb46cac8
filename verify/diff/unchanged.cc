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

// Of the cables that work in both states, where both give the rate.
void FindRates(const Counterparts& backward, std::vector<Witness>& witnesses) {
  const Topology& topology = backward.from;
  for (PortId id = 0; id < topology.ports().size(); ++id) {
    const Port& port = topology.port(id);
    if (port.peer < id || !topology.CarriesData(id) || backward.CableDiffers(id)) continue;
    const LinkRate then = backward.to.RateOf(backward.OfPort(id));
    const LinkRate now = topology.RateOf(id);
    const bool slower = NarrowerOrSlower(now, then);
    if (!slower && !NarrowerOrSlower(then, now)) continue;
    witnesses.push_back(
        {.text =
             fmt::format("the cable from {} to {} runs at {}, and ran at {}", topology.PortName(id),
                         topology.PortName(port.peer), Name(now), Name(then)),
         .key = fmt::format("{} {} is {}, at {}", topology.PortKey(id), topology.PortKey(port.peer),
                            slower ? "slower" : "faster", Name(now)),
         .places = {{topology.node(port.node).guid, port.number}}});
  }
}

}  // namespace

bool HasSameCables(const Matching& matching) {
  for (const Counterparts* match : {&matching.forward, &matching.backward}) {
    for (PortId id = 0; id < match->from.ports().size(); ++id) {
      if (match->CableDiffers(id)) return false;
    }
  }
  return true;
}

Result CheckUnchanged(const Matching& matching) {
  std::vector<Witness> witnesses;
  FindCables(matching.forward, "is gone", /*states=*/false, witnesses);
  FindCables(matching.backward, "is new", /*states=*/true, witnesses);
  FindRates(matching.backward, witnesses);
  Result result = Judged(std::move(witnesses), Status::kWarn);
  result.summary =
      result.violations == 0
          ? fmt::format("the same {}", Count(matching.forward.to.cable_count(), "cable"))
          : fmt::format("{} changed", Count(result.violations, "cable"));
  return result;
}

}  // namespace ibverify
