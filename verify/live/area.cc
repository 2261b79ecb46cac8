#include "verify/live/area.h"

#include "src/fabric/multicast/membership.h"
#include "verify/multicast/area.h"

namespace ibverify {
namespace {

Topology WithRates(const Topology& topology, const std::vector<PortRates>& rates) {
  return topology.Edited([&](std::span<Node>, std::span<Port> ports) {
    for (const PortRates& each : rates) {
      const NodeId node = topology.FindNode(each.node);
      const PortId id = node == kNone ? kNone : topology.PortOf(node, each.port);
      if (id == kNone) continue;
      ports[id].supported = each.supported.ToRateSet();
      ports[id].enabled = each.enabled.ToRateSet();
    }
  });
}

void Explain(SweepPart part, const std::string& why, Evidence& evidence) {
  // In the order of SweepPart.
  const EvidenceKind kinds[] = {kForwardingTables, kMulticastTables, kMulticastGroups,
                                kMulticastMembers};
  ExplainAbsence(kinds[Raw(part)], why, evidence);
}

}  // namespace

void ApplySweepDetails(const SweepDetails& details, Evidence& evidence) {
  for (const auto& [part, why] : details.absences) Explain(part, why, evidence);
  if (evidence.fabric && !details.rates.empty()) {
    evidence.fabric->topology = WithRates(evidence.fabric->topology, details.rates);
  }
  if (const auto* known = evidence.Find<Membership>()) {
    Membership membership = *known;
    membership.members_known &= !details.absences.contains(SweepPart::kMembers);
    membership.incomplete.assign(details.incomplete_mlids.begin(), details.incomplete_mlids.end());
    evidence.Attach(std::move(membership));
  }
}

Area SweepDetailsArea() {
  return {.formats = {SweepDetailsFormat()},
          .assemble = [](Documents& documents, Evidence& evidence) {
            for (const SweepDetails& details : documents.Take<SweepDetails>()) {
              ApplySweepDetails(details, evidence);
            }
          }};
}

}  // namespace ibverify
