#include "src/fabric/topology.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <charconv>

#include "src/fabric/node_names.h"

namespace ibverify {
namespace {

template <class Key>
PortId Lookup(const std::vector<std::pair<Key, PortId>>& sorted, Key key) {
  const auto found = std::ranges::lower_bound(sorted, std::pair(key, PortId{0}));
  return found != sorted.end() && found->first == key ? found->second : kNone;
}

// The numbers of "1/18/1"; none if it holds anything else.
std::vector<unsigned> NumbersOfLabel(std::string_view label) {
  std::vector<unsigned> numbers;
  for (const char *at = label.data(), *end = at + label.size();; ++at) {
    uint8_t number = 0;
    const auto [next, error] = std::from_chars(at, end, number);
    if (error != std::errc() || (next != end && *next != '/')) return {};
    numbers.push_back(number);
    at = next;
    if (at == end) return numbers;
  }
}

// Quantum-2 labels are ASIC/cage/port, with a further /half in split mode, and
// those of a Quantum in split mode are cage/half. 0 if the label fits neither.
unsigned NumberOfQuantumLabel(std::vector<unsigned> label, unsigned port_count) {
  const unsigned outer_ports = port_count & ~1U;  // The odd one leads to the aggregation node.
  const size_t parts = outer_ports == 128 ? 3 : outer_ports == 64 || outer_ports == 80 ? 2 : 0;
  if (label.size() == parts + 1 && label.front() == 1) label.erase(label.begin());
  if (parts == 0 || label.size() > parts || label.size() < 2 || label.front() == 0) return 0;
  label.resize(parts, 1);  // A port that is not split is its first half.
  unsigned index = label.front() - 1;
  for (const unsigned half : std::span(label).subspan(1)) {
    if (half != 1 && half != 2) return 0;
    index = 2 * index + half - 1;
  }
  return index < outer_ports ? index + 1 : 0;
}

}  // namespace

LinkRate Topology::RateOf(PortId id) const {
  const LinkRate here = ports_[id].rate;
  const LinkRate there = ports_[id].cabled() ? ports_[ports_[id].peer].rate : LinkRate();
  const auto lower_known = []<class T>(T a, T b) {
    return a == T{} || b == T{} ? std::max(a, b) : std::min(a, b);
  };
  return {lower_known(here.lanes, there.lanes), lower_known(here.speed, there.speed)};
}

std::string_view Topology::Label(PortId id) const {
  const std::vector<std::string>& labels = nodes_[ports_[id].node].port_labels;
  return ports_[id].number < labels.size() ? std::string_view(labels[ports_[id].number]) : "";
}

std::string_view Topology::PcieAddress(PortId id) const {
  const std::string_view label = Label(id);
  size_t end = 0;
  for (const char letter : {'B', 'D', 'F'}) {
    if (end == label.size() || label[end] != letter) return {};
    end = std::min(label.find_first_not_of("0123456789", end + 1), label.size());
  }
  return label.substr(0, end);
}

PortId Topology::PortNamed(NodeId id, std::string_view name) const {
  const std::vector<unsigned> numbers = NumbersOfLabel(name);
  if (numbers.size() == 1) return PortOf(id, numbers.front());
  const Node& owner = nodes_[id];
  for (size_t number = 1; number < owner.port_labels.size() && !name.empty(); ++number) {
    const std::string_view label = owner.port_labels[number];
    if (label == name || (label.starts_with("1/") && label.substr(2) == name)) {
      return PortOf(id, number);
    }
  }
  const unsigned number = IsSwitch(id) ? NumberOfQuantumLabel(numbers, owner.port_count) : 0;
  return number != 0 && Label(PortOf(id, number)).empty() ? PortOf(id, number) : kNone;
}

PortId Topology::FindVirtualPort(Guid port_guid) const {
  return Lookup(by_virtual_guid_, port_guid);
}

PortId Topology::VirtualPortAt(Lid lid) const { return Lookup(by_virtual_lid_, lid); }

bool Topology::CarriesData(PortId id) const {
  const auto usable = [](const Port& end) {
    return end.state == PortState::kActive || end.state == PortState::kUnknown;
  };
  return ports_[id].cabled() && usable(ports_[id]) && usable(ports_[ports_[id].peer]);
}

NodeId Topology::FindNode(Guid node_guid) const {
  for (const auto kind : {nodes().first(switch_count_), nodes().subspan(switch_count_)}) {
    const auto found = std::ranges::lower_bound(kind, node_guid, {}, &Node::guid);
    if (found != kind.end() && found->guid == node_guid) return &*found - nodes_.data();
  }
  return kNone;
}

PortId Topology::FindPort(Guid port_guid) const { return Lookup(by_port_guid_, port_guid); }

std::string Topology::NodeName(NodeId id) const {
  const Node& named = nodes_[id];
  if (named.description.empty()) return fmt::format("{}", named.guid);
  std::string name = ShortName(named.description);
  const bool first_of_several_chips =
      ports_[named.first_port].plane != 0 && SplitSwitchName(named.description).chip == "U1";
  if (first_of_several_chips) name += "/U1";
  return ambiguous_name_[id] ? fmt::format("{} [{}]", name, named.guid) : name;
}

std::string Topology::PortName(PortId id) const {
  const Port& named = ports_[id];
  if (named.number == 0) return NodeName(named.node);
  std::string name = fmt::format("{} port {}", NodeName(named.node), named.number);
  const std::string_view label = IsSwitch(named.node) ? Label(id) : "";
  if (!label.empty() && label != std::to_string(named.number)) name += fmt::format(" ({})", label);
  return name;
}

std::string Topology::LidName(Lid lid) const {
  const PortId owner = PortAt(lid);
  return fmt::format("lid {} ({})", lid, owner == kNone ? "no port" : PortName(owner));
}

std::string Topology::PortKey(PortId id) const {
  return fmt::format("{}/{}", ports_[id].guid, ports_[id].number);
}

Topology Topology::Unplugged(std::span<const PortId> ends) const {
  return Edited([&](std::span<Node>, std::span<Port> ports) {
    for (const PortId end : ends) {
      if (!ports[end].cabled()) continue;
      for (const PortId id : {ports[end].peer, end}) {
        ports[id].peer = kNone;
        ports[id].state = PortState::kDown;
        ports[id].lid = kNoLid;
      }
    }
  });
}

Topology Topology::OnPlane(unsigned plane) const {
  return Edited([&](std::span<Node>, std::span<Port> ports) {
    for (PortId id = 0; id < ports.size(); ++id) {
      const bool elsewhere = ports_[id].plane != plane;
      ports[id].plane = 0;
      if (elsewhere) ports[id].lid = kNoLid;
      if (!ports_[id].cabled() || !(elsewhere || JoinsPlanes(id))) continue;
      ports[id].peer = kNone;
      ports[id].state = PortState::kDown;
    }
  });
}

void Topology::Index() {
  switch_count_ = std::ranges::count(nodes_, NodeType::kSwitch, &Node::type);
  switch_port_count_ = switch_count_ < nodes_.size() ? nodes_[switch_count_].first_port
                                                     : static_cast<PortId>(ports_.size());
  ca_port_count_ = 0;
  plane_count_ = 0;
  cable_count_ = std::ranges::count(defects_, CablingDefect::Kind::kCrossed, &CablingDefect::kind);
  hosts_.clear();
  by_port_guid_.clear();
  by_lid_.assign(1, kNone);
  for (PortId id = 0; id < ports_.size(); ++id) {
    const Port& port = ports_[id];
    const Node& owner = nodes_[port.node];
    cable_count_ += port.cabled() && id < port.peer;
    plane_count_ = std::max<unsigned>(plane_count_, port.plane);
    if (!IsAddressable(id)) continue;
    by_port_guid_.emplace_back(port.guid, id);
    ca_port_count_ += owner.type == NodeType::kCa;
    const size_t end = std::min<size_t>(Raw(port.lid) + port.lid_count(), Raw(kMaxUnicastLid) + 1);
    if (end > by_lid_.size()) by_lid_.resize(end, kNone);
    for (size_t lid = Raw(port.lid); lid < end; ++lid) {
      // Where ranges overlap, a port keeps at least its base LID.
      PortId& known = by_lid_[lid];
      if (known != kNone && port.plane != 0 && ports_[known].node == port.node) continue;
      if (known == kNone || lid == Raw(port.lid)) known = id;
    }
  }
  std::ranges::sort(by_port_guid_);
  for (const auto& [guid, id] : by_port_guid_) {
    const NodeId owner = ports_[id].node;
    if (!IsSwitch(owner) && !nodes_[owner].aggregation) hosts_.push_back(id);
  }

  by_virtual_guid_.clear();
  by_virtual_lid_.clear();
  for (const Node& owner : nodes_) {
    for (const VirtualPort& port : owner.virtual_ports) {
      by_virtual_guid_.emplace_back(port.guid, owner.first_port + port.port);
      if (port.lid != kNoLid) by_virtual_lid_.emplace_back(port.lid, owner.first_port + port.port);
    }
  }
  std::ranges::sort(by_virtual_guid_);
  std::ranges::sort(by_virtual_lid_);

  absl::flat_hash_map<std::pair<std::string_view, std::string_view>, NodeId> first_named;
  first_named.reserve(nodes_.size());
  ambiguous_name_.assign(nodes_.size(), false);
  for (NodeId id = 0; id < nodes_.size(); ++id) {
    const auto [chassis, chip] = SplitSwitchName(nodes_[id].description);
    const auto [first, is_new] = first_named.try_emplace({chassis, chip == "U1" ? "" : chip}, id);
    if (!is_new) ambiguous_name_[id] = ambiguous_name_[first->second] = true;
  }
}

}  // namespace ibverify
