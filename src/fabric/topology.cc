#include "src/fabric/topology.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

namespace ibverify {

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

PortId Topology::FindPort(Guid port_guid) const {
  const auto found = std::ranges::lower_bound(by_port_guid_, std::pair(port_guid, PortId{0}));
  return found != by_port_guid_.end() && found->first == port_guid ? found->second : kNone;
}

std::string Topology::NodeName(NodeId id) const {
  const Node& named = nodes_[id];
  if (named.description.empty()) return fmt::format("{}", named.guid);
  if (ambiguous_name_[id]) return fmt::format("{} [{}]", named.description, named.guid);
  return named.description;
}

std::string Topology::PortName(PortId id) const {
  const Port& named = ports_[id];
  if (named.number == 0) return NodeName(named.node);
  return fmt::format("{} port {}", NodeName(named.node), named.number);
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

void Topology::Index() {
  switch_count_ = std::ranges::count(nodes_, NodeType::kSwitch, &Node::type);
  switch_port_count_ = switch_count_ < nodes_.size() ? nodes_[switch_count_].first_port
                                                     : static_cast<PortId>(ports_.size());
  ca_port_count_ = 0;
  cable_count_ = std::ranges::count(defects_, CablingDefect::Kind::kCrossed, &CablingDefect::kind);
  hosts_.clear();
  by_port_guid_.clear();
  by_lid_.assign(1, kNone);
  for (PortId id = 0; id < ports_.size(); ++id) {
    const Port& port = ports_[id];
    const Node& owner = nodes_[port.node];
    cable_count_ += port.cabled() && id < port.peer;
    if (!IsAddressable(id)) continue;
    by_port_guid_.emplace_back(port.guid, id);
    ca_port_count_ += owner.type == NodeType::kCa;
    const size_t end = std::min<size_t>(Raw(port.lid) + port.lid_count(), Raw(kMaxUnicastLid) + 1);
    if (end > by_lid_.size()) by_lid_.resize(end, kNone);
    for (size_t lid = Raw(port.lid); lid < end; ++lid) {
      // Where ranges overlap, a port keeps at least its base LID.
      if (by_lid_[lid] == kNone || lid == Raw(port.lid)) by_lid_[lid] = id;
    }
  }
  std::ranges::sort(by_port_guid_);
  for (const auto& [guid, id] : by_port_guid_) {
    const NodeId owner = ports_[id].node;
    if (!IsSwitch(owner) && !nodes_[owner].aggregation) hosts_.push_back(id);
  }

  absl::flat_hash_map<std::string_view, NodeId> first_named;
  first_named.reserve(nodes_.size());
  ambiguous_name_.assign(nodes_.size(), false);
  for (NodeId id = 0; id < nodes_.size(); ++id) {
    const auto [first, is_new] = first_named.try_emplace(nodes_[id].description, id);
    if (!is_new) ambiguous_name_[id] = ambiguous_name_[first->second] = true;
  }
}

}  // namespace ibverify
