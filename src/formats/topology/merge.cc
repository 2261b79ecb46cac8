#include "src/formats/topology/merge.h"

#include <algorithm>

#include "src/fabric/counterparts.h"
#include "src/fabric/input_error.h"

namespace ibverify {
namespace {

[[noreturn]] void Disagree(const TopologyDump& dump, PortId port, std::string_view claim,
                           const TopologyDump& other, std::string_view other_claim) {
  throw InputError(dump.file, dump.LineOf(port),
                   fmt::format("{} {}, but in {} it {}; these are not of one fabric at one time",
                               dump.topology.PortName(port), claim, other.file, other_claim));
}

std::string DescribeCable(const Topology& topology, PortId port) {
  if (port == kNone || !topology.port(port).cabled()) return "has no cable";
  return "leads to " + topology.PortName(topology.port(port).peer);
}

void RequireCablesOf(const TopologyDump& dump, const TopologyDump& other,
                     const Counterparts& match) {
  const Topology& here = dump.topology;
  const Topology& there = other.topology;
  for (PortId id = 0; id < here.ports().size(); ++id) {
    if (!here.port(id).cabled() || match.HasCable(id)) continue;
    Disagree(dump, id, DescribeCable(here, id), other, DescribeCable(there, match.OfPort(id)));
  }
  if (!here.defects().empty() && there.defects().empty()) {
    Disagree(dump, here.defects().front().port, "is described inconsistently", other, "is sound");
  }
}

// A tool that predates a link's speed reports the base speed under it.
bool CanBothBeRight(Speed a, Speed b) {
  return a == b || std::min(a, b) == Speed::kUnknown ||
         (std::min(a, b) <= Speed::kQdr && std::max(a, b) > Speed::kQdr);
}

void Complete(Port& known, const TopologyDump& lead, const TopologyDump& other, PortId id) {
  const Port& port = other.topology.port(id);
  const auto require = [&](bool agree, const auto& describe) {
    if (!agree) Disagree(other, id, describe(port), lead, describe(known));
  };
  require(port.lid == known.lid, [](const Port& p) { return fmt::format("has lid {}", p.lid); });
  require(!port.lmc_known || !known.lmc_known || port.lmc == known.lmc,
          [](const Port& p) { return fmt::format("has LMC {}", p.lmc); });
  require(port.state == known.state || std::min(port.state, known.state) == PortState::kUnknown,
          [](const Port& p) { return fmt::format("is {}", Name(p.state)); });
  require(CanBothBeRight(port.rate.speed, known.rate.speed) &&
              (port.rate.lanes == known.rate.lanes || port.rate.lanes * known.rate.lanes == 0),
          [](const Port& p) { return fmt::format("runs at {}", Name(p.rate)); });
  known.lmc = std::max(known.lmc, port.lmc);
  if (known.supported.empty()) known.supported = port.supported;
  if (known.enabled.empty()) known.enabled = port.enabled;
  if (known.plane == 0) known.plane = port.plane;
  known.lmc_known |= port.lmc_known;
  known.state = std::max(known.state, port.state);
  known.rate = {std::max(known.rate.lanes, port.rate.lanes),
                std::max(known.rate.speed, port.rate.speed)};
}

void Complete(Node& known, const Node& node) {
  if (known.guid != node.guid || known.port_count < node.port_count) return;
  if (known.device_id == 0) known.device_id = node.device_id;
  if (known.system_guid == Guid{}) known.system_guid = node.system_guid;
  if (known.port_labels.empty()) known.port_labels = node.port_labels;
  if (known.virtual_ports.empty()) known.virtual_ports = node.virtual_ports;
}

void MergeInto(TopologyDump& lead, const TopologyDump& other) {
  // Ports that share a GUID cannot be matched up, and the fabric fails anyway.
  if (!lead.topology.defects().empty() && !other.topology.defects().empty()) return;
  const Topology& there = other.topology;
  const Counterparts match(there, lead.topology);
  RequireCablesOf(other, lead, match);
  RequireCablesOf(lead, other, Counterparts(lead.topology, there));
  lead.topology = lead.topology.Edited([&](std::span<Node> nodes, std::span<Port> ports) {
    for (PortId id = 0; id < there.ports().size(); ++id) {
      const Port& port = there.port(id);
      const PortId same = match.OfPort(id);
      if (same != kNone && (port.cabled() || there.IsSwitch(port.node))) {
        Complete(ports[same], lead, other, id);
        Complete(nodes[ports[same].node], there.node(port.node));
      }
    }
  });
}

}  // namespace

TopologyDump MergeTopologies(std::vector<TopologyDump> dumps) {
  std::ranges::stable_sort(dumps, std::greater(), &TopologyDump::detail);
  TopologyDump& lead = dumps.front();
  for (const TopologyDump& other : std::span(dumps).subspan(1)) {
    if (other.is_design() == lead.is_design()) MergeInto(lead, other);
  }
  return std::move(lead);
}

}  // namespace ibverify
