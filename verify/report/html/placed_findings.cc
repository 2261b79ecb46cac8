#include "verify/report/html/placed_findings.h"

#include <algorithm>

namespace ibverify {
namespace {

// An adapter as a whole is drawn where its first cable ends.
PortId PortAt(const Topology& topology, const Place& place) {
  const NodeId node = topology.FindNode(place.node);
  if (node == kNone) return kNone;
  if (place.port != 0 || topology.IsSwitch(node)) return topology.PortOf(node, place.port);
  const auto ports = topology.PortsOf(node);
  return topology.PortOf(node, std::ranges::find_if(ports, &Port::cabled) - ports.begin());
}

}  // namespace

PlacedFindings::PlacedFindings(const Topology& topology, const Report& report) {
  const auto add = [&](const Entry& entry, const Witness& witness, size_t rank, bool waived) {
    PlacedFinding finding{&entry, &witness, rank, waived};
    for (const Place& place : witness.places) {
      if (const PortId port = PortAt(topology, place); port != kNone) finding.ports.push_back(port);
    }
    if (finding.ports.empty()) return;
    index_of_[&witness] = all_.size();
    all_.push_back(std::move(finding));
  };
  for (const Status status : kStatuses) {
    for (const Entry& entry : report.entries) {
      if (entry.status != status) continue;
      for (size_t i = 0; i < entry.witnesses.size(); ++i) add(entry, entry.witnesses[i], i, false);
      for (size_t i = 0; i < entry.waived.size(); ++i) add(entry, entry.waived[i].witness, i, true);
    }
  }
}

std::optional<size_t> PlacedFindings::IndexOf(const Witness& witness) const {
  const auto found = index_of_.find(&witness);
  return found == index_of_.end() ? std::nullopt : std::optional(found->second);
}

std::string AnchorOf(const Report& report, const Entry& entry) {
  return fmt::format("result-{}", &entry - report.entries.data());
}

}  // namespace ibverify
