#include "src/fabric/topology_builder.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "src/fabric/planes.h"

namespace ibverify {
namespace {

using Kind = CablingDefect::Kind;

struct NodeClaim {
  Node node;
  bool first_hand = false;
  bool duplicated = false;
};

struct PortClaim {
  uint32_t node;  // Index of its NodeClaim.
  PortNum number;
  Guid guid;
  Lid lid;
  std::optional<uint8_t> lmc;
  LinkRate rate;
  PortState state;
  uint8_t plane;
  RateSet supported;
  RateSet enabled;
};

struct CableClaim {
  uint32_t port;  // Index of a PortClaim.
  PortClaim peer;
};

template <class T>
void FillIn(T& known, T claimed) {
  if (known == T{}) known = claimed;
}

// A SHARP aggregation node sits on the last port of a switch, and says what it
// is. Where a node name map has renamed it, its GUID still is the switch's plus 8.
bool IsAggregationNode(const Topology& topology, NodeId id) {
  const Node& node = topology.node(id);
  if (node.type != NodeType::kCa || node.port_count != 1) return false;
  const PortId peer = topology.PortsOf(id)[1].peer;
  if (peer == kNone) return false;
  const Node& parent = topology.node(topology.port(peer).node);
  if (parent.type != NodeType::kSwitch) return false;
  if (absl::StrContains(absl::AsciiStrToLower(node.description), "aggregation node")) return true;
  const PortNum number = topology.port(peer).number;
  const bool extra_port = number == 37 || number == 41 || number == 65 || number == 81 ||
                          number == 129 || number == 145;
  return extra_port && number == parent.port_count && Raw(node.guid) == Raw(parent.guid) + 8;
}

// Takes out the cables whose two ends name each other, once, and nothing else.
void PlugUndisputed(std::vector<std::pair<PortId, PortId>>& ends, std::vector<Port>& ports) {
  constexpr PortId kSeveral = kNone - 1;
  std::vector<PortId> named(ports.size(), kNone);
  for (const auto& [a, b] : ends) named[a] = named[a] == kNone ? b : kSeveral;
  std::erase_if(ends, [&](std::pair<PortId, PortId> end) {
    const auto [a, b] = end;
    const bool undisputed = a != b && named[a] == b && named[b] == a;
    if (undisputed) ports[a].peer = b;
    return undisputed;
  });
}

}  // namespace

struct TopologyBuilder::Claims {
  absl::flat_hash_map<Guid, uint32_t> node_by_guid;
  std::vector<NodeClaim> nodes;
  std::vector<PortClaim> ports;
  std::vector<CableClaim> cables;
  size_t port_count = 0;

  PortClaim Claim(const PortFacts& port, bool first_hand) {
    const auto [found, is_new] = node_by_guid.try_emplace(port.node.guid, nodes.size());
    if (is_new) nodes.push_back({.node = {.guid = port.node.guid, .type = port.node.type}});
    NodeClaim& known = nodes[found->second];
    const std::string_view description = port.node.description;
    if (first_hand && known.first_hand) {
      known.duplicated |= known.node.type != port.node.type ||
                          (!description.empty() && !known.node.description.empty() &&
                           description != known.node.description);
    } else if (first_hand) {
      known.first_hand = true;
      known.node.type = port.node.type;
      if (!description.empty()) known.node.description = description;
    }
    if (known.node.description.empty()) known.node.description = description;
    const PortNum ports = std::max({known.node.port_count, port.node.port_count, port.number});
    port_count += is_new + ports - std::exchange(known.node.port_count, ports);
    FillIn(known.node.device_id, port.node.device_id);
    FillIn(known.node.system_guid, port.node.system_guid);
    if (std::vector<std::string>& labels = known.node.port_labels; !port.label.empty()) {
      labels.resize(ports + 1U);
      labels[port.number] = port.label;
    }
    const Lid lid = port.lid == kPermissiveLid ? kNoLid : port.lid;
    return {found->second, port.number, port.guid,      lid,         port.lmc, port.rate,
            port.state,    port.plane,  port.supported, port.enabled};
  }
};

TopologyBuilder::TopologyBuilder() : claims_(std::make_unique<Claims>()) {}
TopologyBuilder::TopologyBuilder(TopologyBuilder&&) noexcept = default;
TopologyBuilder::~TopologyBuilder() = default;

void TopologyBuilder::AddPort(const PortFacts& port) {
  claims_->ports.push_back(claims_->Claim(port, /*first_hand=*/true));
}

void TopologyBuilder::AddCableEnd(const PortFacts& port, const PortFacts& peer) {
  AddPort(port);
  claims_->cables.push_back({static_cast<uint32_t>(claims_->ports.size() - 1),
                             claims_->Claim(peer, /*first_hand=*/false)});
}

void TopologyBuilder::AddCable(const PortFacts& a, const PortFacts& b) {
  AddCableEnd(a, b);
  AddCableEnd(b, a);
}

void TopologyBuilder::AddVirtualPort(const PortFacts& port, Guid guid, Lid lid) {
  const PortClaim physical = claims_->Claim(port, /*first_hand=*/false);
  const bool own_lid = lid != physical.lid && lid <= kMaxUnicastLid;
  claims_->nodes[physical.node].node.virtual_ports.push_back(
      {port.number, guid, own_lid ? lid : kNoLid});
}

size_t TopologyBuilder::port_count() const { return claims_->port_count; }

Topology TopologyBuilder::Build() const {
  const Claims& claims = *claims_;
  Topology topology;
  std::vector<Port>& ports = topology.ports_;
  std::vector<CablingDefect>& defects = topology.defects_;

  std::vector<std::tuple<bool, Guid, uint32_t>> order;
  order.reserve(claims.nodes.size());
  for (const NodeClaim& claim : claims.nodes) {
    order.emplace_back(claim.node.type != NodeType::kSwitch, claim.node.guid, order.size());
  }
  std::ranges::sort(order);
  ports.reserve(port_count());
  std::vector<PortId> first_port(order.size());
  topology.nodes_.reserve(order.size());
  for (const auto& [is_end_node, guid, index] : order) {
    const NodeId id = topology.nodes_.size();
    Node& node = topology.nodes_.emplace_back(claims.nodes[index].node);
    node.first_port = first_port[index] = ports.size();
    for (unsigned number = 0; number <= node.port_count; ++number) {
      ports.push_back({.node = id, .number = static_cast<PortNum>(number)});
    }
    if (claims.nodes[index].duplicated) defects.push_back({Kind::kDuplicateGuid, node.first_port});
  }

  const auto id_of = [&](const PortClaim& claim) { return first_port[claim.node] + claim.number; };
  const auto addressed = [&](const PortClaim& claim) {
    const bool is_switch = claims.nodes[claim.node].node.type == NodeType::kSwitch;
    return is_switch ? first_port[claim.node] : id_of(claim);
  };
  // Returns whether the claim agrees with the LID known so far.
  const auto apply = [&](const PortClaim& claim) {
    Port& port = ports[id_of(claim)];
    FillIn(port.rate.lanes, claim.rate.lanes);
    FillIn(port.rate.speed, claim.rate.speed);
    FillIn(port.state, claim.state);
    FillIn(port.plane, claim.plane);
    FillIn(port.supported, claim.supported);
    FillIn(port.enabled, claim.enabled);
    Port& address = ports[addressed(claim)];
    FillIn(address.guid, claim.guid);
    FillIn(address.lid, claim.lid);
    if (claim.lmc && claim.lid != kNoLid && !address.lmc_known) {
      address.lmc = *claim.lmc;
      address.lmc_known = true;
    }
    return claim.lid == kNoLid || claim.lid == address.lid;
  };
  for (const PortClaim& claim : claims.ports) {
    if (!apply(claim)) defects.push_back({Kind::kDuplicateGuid, first_port[claim.node]});
  }
  std::vector<std::pair<PortId, PortId>> ends;
  ends.reserve(claims.cables.size());
  for (const CableClaim& cable : claims.cables) {
    const PortId from = id_of(claims.ports[cable.port]);
    if (!apply(cable.peer)) defects.push_back({Kind::kWrongPeerLid, addressed(cable.peer), from});
    ends.emplace_back(from, id_of(cable.peer));
  }
  for (Port& port : ports) {
    const Node& node = topology.nodes_[port.node];
    if (node.type == NodeType::kSwitch || port.guid == Guid{}) port.guid = node.guid;
  }

  // Cables that both ends confirm go in first, so that a wrong claim displaces none.
  PlugUndisputed(ends, ports);
  std::ranges::sort(ends);
  ends.erase(std::unique(ends.begin(), ends.end()), ends.end());
  const auto plug = [&](PortId a, PortId b) {
    if (a == b || ports[a].cabled() || ports[b].cabled()) return false;
    ports[a].peer = b;
    ports[b].peer = a;
    return true;
  };
  for (const auto& [a, b] : ends) {
    if (a < b && std::ranges::binary_search(ends, std::pair(b, a))) plug(a, b);
  }
  for (const auto& [a, b] : ends) {
    const bool confirmed = std::ranges::binary_search(ends, std::pair(b, a));
    if (confirmed && (ports[a].peer == b || a > b)) continue;
    defects.push_back({plug(a, b) ? Kind::kOneSided : Kind::kCrossed, a, b});
  }

  const auto key = [](const CablingDefect& d) { return std::tuple(d.kind, d.port, d.other); };
  std::ranges::sort(defects, {}, key);
  defects.erase(std::unique(defects.begin(), defects.end(),
                            [&](const auto& a, const auto& b) { return key(a) == key(b); }),
                defects.end());

  for (NodeId id = 0; id < topology.nodes_.size(); ++id) {
    topology.nodes_[id].aggregation = IsAggregationNode(topology, id);
  }
  topology.Index();
  const std::vector<uint8_t> planes = FindPlanes(topology);
  if (planes.empty() && topology.plane_count() == 0) return topology;
  for (PortId id = 0; id < ports.size(); ++id) ports[id].plane = planes.empty() ? 0 : planes[id];
  topology.Index();
  return topology;
}

}  // namespace ibverify
