#include "src/formats/topology/topology_dump.h"

#include <algorithm>

#include "src/fabric/input_error.h"

namespace ibverify {

uint64_t TopologyDump::LineOf(PortId port) const {
  for (const PortId end : {port, topology.port(port).peer}) {
    if (end == kNone) continue;
    const Port& wanted = topology.port(end);
    for (const Record& record : records) {
      if (record.node == topology.node(wanted.node).guid &&
          (record.port == wanted.number || wanted.number == 0)) {
        return record.line;
      }
    }
  }
  return 1;
}

void DumpBuilder::Check(const PortFacts& port, uint64_t line) {
  const auto require = [&](bool holds, std::string_view otherwise) {
    if (!holds) throw InputError(file_, line, otherwise);
  };
  require(port.node.guid != Guid{}, "0 is no GUID");
  require(port.number <= kMaxPortNum && port.node.port_count <= kMaxPortNum,
          "a node has 254 ports at most");
  require(port.node.port_count == 0 || port.number <= port.node.port_count,
          "the port number is higher than its node has ports");
  require(port.lid <= kMaxUnicastLid || port.lid == kPermissiveLid,
          "the LID is outside the unicast range");
  require(port.lmc.value_or(0) <= kMaxLmc, "the LMC is over 7");
  if (std::max(records_.size(), builder_.port_count()) >= kMaxRecords) {
    throw InputError(file_, line, fmt::format("over {} ports are described", kMaxRecords));
  }
}

void DumpBuilder::AddPort(const PortFacts& port, uint64_t line) {
  Check(port, line);
  records_.push_back({port.node.guid, port.number, line});
  builder_.AddPort(port);
}

void DumpBuilder::AddCableEnd(const PortFacts& port, const PortFacts& peer, uint64_t line) {
  Check(port, line);
  Check(peer, line);
  if (port.number == 0 || peer.number == 0) throw InputError(file_, line, "port 0 takes no cable");
  records_.push_back({port.node.guid, port.number, line});
  builder_.AddCableEnd(port, peer);
}

void DumpBuilder::AddCable(const PortFacts& a, const PortFacts& b, uint64_t line) {
  AddCableEnd(a, b, line);
  AddCableEnd(b, a, line);
}

void DumpBuilder::AddVirtualPort(const PortFacts& port, Guid guid, Lid lid) {
  builder_.AddVirtualPort(port, guid, lid);
}

TopologyDump DumpBuilder::Finish(TopologyDump::Detail detail, uint64_t last_line) && {
  TopologyDump dump{std::move(file_), detail, builder_.Build(), std::move(records_)};
  if (dump.topology.cable_count() == 0 && dump.topology.defects().empty()) {
    throw InputError(dump.file, last_line, "the topology ends without a single cable");
  }
  return dump;
}

bool TakeLanes(Scanner& scanner, LinkRate& rate) {
  Scanner ahead = scanner;
  uint8_t lanes = 0;
  if (ahead.Take("??")) {
    ahead.Maybe("x");
  } else if (!ahead.Decimal(lanes) || !ahead.Take("x")) {
    return false;
  }
  rate.lanes = lanes;
  scanner = ahead;
  return true;
}

bool TakeRate(Scanner& scanner, LinkRate& rate) {
  std::string_view speed;
  if (!TakeLanes(scanner, rate) || !scanner.Word(speed)) return false;
  rate.speed = SpeedNamed(speed);
  return true;
}

void TakeLaneSpeed(Scanner& scanner, LinkRate& rate) {
  unsigned gbps = 0;
  if (scanner.Decimal(gbps)) {
    rate.speed = SpeedOfLane(gbps);
    scanner.Maybe(".5");
  } else if (std::string_view name; scanner.Word(name)) {
    rate.speed = SpeedNamed(name);
  }
}

bool TakeShortState(Scanner& scanner, PortState& state) {
  state = scanner.Take("ACT")                           ? PortState::kActive
          : scanner.Take("ARM")                         ? PortState::kArmed
          : scanner.Take("INI")                         ? PortState::kInit
          : scanner.Take("DWN") || scanner.Take("DOWN") ? PortState::kDown
                                                        : PortState::kUnknown;
  return state != PortState::kUnknown;
}

bool AdapterPortOfLabel(std::string_view label, PortNum& number) {
  const size_t slash = label.rfind('/');
  // Only a switch's label starts with a digit and has several parts.
  if (slash != std::string_view::npos && Scanner(label).Decimal(number)) return false;
  Scanner last(label.substr(slash + 1));
  return last.Decimal(number) && last.AtEnd();
}

bool TakeNodeType(Scanner& scanner, NodeType& type) {
  for (const auto& [name, named] :
       {std::pair("SW", NodeType::kSwitch), {"CA", NodeType::kCa}, {"RT", NodeType::kRouter}}) {
    if (scanner.Take(name)) {
      type = named;
      return true;
    }
  }
  return false;
}

}  // namespace ibverify
