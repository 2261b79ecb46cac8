// topology.as-planned. A planned port is found by its GUID, or else by its
// node's name, so that a plan outlives the swap of a part. O(ports).
#include <absl/container/flat_hash_map.h>

#include "src/fabric/counterparts.h"
#include "verify/evidence/witness.h"
#include "verify/topology/requirements.h"

namespace ibverify {
namespace {

class PortMatcher {
 public:
  PortMatcher(const CablingPlan& plan, const Topology& actual)
      : plan_(plan), by_guid_(plan.topology, actual) {
    for (PortId id = 0; id < actual.ports().size(); ++id) {
      const Port& port = actual.port(id);
      const std::string& name = actual.node(port.node).description;
      const bool planned_by_guid = plan.has_guids && plan.topology.FindPort(port.guid) != kNone;
      if (name.empty() || planned_by_guid || !(port.cabled() || actual.IsSwitch(port.node)))
        continue;
      const auto [found, is_new] = by_name_.try_emplace(std::pair(name, port.number), id);
      if (!is_new) found->second = kNone;
    }
  }

  PortId Find(PortId planned) const {
    const Port& port = plan_.topology.port(planned);
    const Node& node = plan_.topology.node(port.node);
    if (plan_.has_guids && by_guid_.OfPort(planned) != kNone) return by_guid_.OfPort(planned);
    const auto named = by_name_.find(std::pair(node.description, port.number));
    return named == by_name_.end() ? kNone : named->second;
  }

 private:
  const CablingPlan& plan_;
  const Counterparts by_guid_;
  absl::flat_hash_map<std::pair<std::string, PortNum>, PortId> by_name_;
};

}  // namespace

Result CheckAsPlanned(const Subject& subject) {
  const auto* plan = subject.evidence.Find<CablingPlan>();
  const Topology& planned = plan->topology;
  const Topology& actual = subject.evidence.fabric->topology;
  const PortMatcher matcher(*plan, actual);

  std::vector<bool> accounted(actual.ports().size());
  const auto account_for = [&](PortId end) {
    accounted[end] = accounted[actual.port(end).peer] = true;
  };
  std::vector<PortId> missing;
  for (PortId id = 0; id < planned.ports().size(); ++id) {
    if (!planned.port(id).cabled() || planned.port(id).peer < id) continue;
    const PortId a = matcher.Find(id);
    const PortId b = matcher.Find(planned.port(id).peer);
    if (a != kNone && b != kNone && actual.port(a).peer == b && !accounted[a]) {
      account_for(a);
    } else {
      missing.push_back(id);
    }
  }

  // A cable with one end in the wrong place is one fault, not a missing and a spare cable.
  std::vector<Witness> faults;
  for (const PortId id : missing) {
    Witness fault = WitnessAt(planned, "missing", {id, planned.port(id).peer},
                              fmt::format("the cable {} is missing", CableName(planned, id)));
    for (const PortId end : {id, planned.port(id).peer}) {
      const PortId found = matcher.Find(end);
      if (found == kNone || !actual.port(found).cabled() || accounted[found]) continue;
      account_for(found);
      fault = WitnessAt(actual, "miswired", {found, actual.port(found).peer},
                        fmt::format("{} leads to {}, but should lead to {}", actual.PortName(found),
                                    actual.PortName(actual.port(found).peer),
                                    planned.PortName(planned.port(end).peer)));
      break;
    }
    faults.push_back(std::move(fault));
  }
  for (PortId id = 0; id < actual.ports().size(); ++id) {
    const Port& port = actual.port(id);
    // An aggregation node is inside its switch: nobody cables it.
    if (!port.cabled() || port.peer < id || accounted[id] ||
        actual.node(actual.Neighbour(id)).aggregation) {
      continue;
    }
    faults.push_back(
        WitnessAt(actual, "unplanned", {id, port.peer},
                  fmt::format("the cable {} is not in the plan", CableName(actual, id))));
  }
  Result result = Judged(std::move(faults));
  result.summary = result.violations == 0
                       ? fmt::format("all {} as planned", Count(planned.cable_count(), "cable"))
                       : Count(result.violations, "cable") + " not as planned";
  return result;
}

}  // namespace ibverify
