// The nodes and cables of one subnet. Made by TopologyBuilder.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "src/fabric/ids.h"
#include "src/fabric/link_rate.h"

namespace ibverify {

// Dense indices into one Topology. Switches come first, so a switch's NodeId
// also indexes tables; within each kind the order is by GUID, whatever order
// the nodes were discovered in.
using NodeId = uint32_t;
using PortId = uint32_t;
inline constexpr uint32_t kNone = UINT32_MAX;

enum class NodeType : uint8_t { kSwitch, kCa, kRouter };

// A virtual function's port, which shares the cable of a physical one.
struct VirtualPort {
  PortNum port = 0;  // The physical port.
  Guid guid{};
  Lid lid = kNoLid;  // kNoLid where it uses the physical port's.
};

struct Node {
  Guid guid{};
  NodeType type = NodeType::kCa;
  std::string description;
  PortNum port_count = 0;
  PortId first_port = 0;     // Its port 0; ports 0 to port_count are consecutive.
  bool aggregation = false;  // A SHARP aggregation node: a CA, but no host.
  uint16_t device_id = 0;    // 0 where the source does not say, as for system_guid.
  Guid system_guid{};
  std::vector<std::string> port_labels;  // By port number; may be shorter. See Topology::Label.
  std::vector<VirtualPort> virtual_ports;
};

struct Port {
  NodeId node = kNone;
  PortNum number = 0;
  // From 1 in a fabric that has XDR planes, and 0 elsewhere. An adapter's planes
  // are ports with one LID. All ports of a switch are on one plane.
  uint8_t plane = 0;
  PortId peer = kNone;  // The far end of its cable. Always mutual.
  RateSet supported;
  RateSet enabled;
  Guid guid{};       // The ports of a switch all have the switch's GUID.
  Lid lid = kNoLid;  // Of a switch's ports, only port 0 has one.
  uint8_t lmc = 0;
  bool lmc_known = false;  // Some dumps do not record it.
  LinkRate rate;
  PortState state = PortState::kUnknown;

  bool cabled() const { return peer != kNone; }
  unsigned lid_count() const { return lid == kNoLid ? 0 : 1U << lmc; }
};

// Something that the source said and a sound fabric cannot have.
struct CablingDefect {
  enum class Kind : uint8_t {
    kOneSided,       // `port` names `other` as its peer, which names none.
    kCrossed,        // `port` names `other` as its peer, but one of them has another.
    kDuplicateGuid,  // Two different nodes have the GUID of the node of `port`.
    kWrongPeerLid,   // `other` reports a LID for `port` that is not the port's own.
  };
  Kind kind;
  PortId port;
  PortId other = kNone;
};

class Topology {
 public:
  std::span<const Node> nodes() const { return nodes_; }
  std::span<const Port> ports() const { return ports_; }
  const Node& node(NodeId id) const { return nodes_[id]; }
  const Port& port(PortId id) const { return ports_[id]; }
  uint32_t switch_count() const { return switch_count_; }
  bool IsSwitch(NodeId id) const { return id < switch_count_; }
  // The ports of switches are the PortIds below this.
  uint32_t switch_port_count() const { return switch_port_count_; }

  // kNone if the node has no port of that number.
  PortId PortOf(NodeId id, unsigned number) const {
    return number <= nodes_[id].port_count ? nodes_[id].first_port + number : kNone;
  }
  // Indexed by port number, from 0.
  std::span<const Port> PortsOf(NodeId id) const {
    return {&ports_[nodes_[id].first_port], nodes_[id].port_count + 1U};
  }
  // The node at the far end of a port's cable, or kNone.
  NodeId Neighbour(PortId id) const {
    return ports_[id].cabled() ? ports_[ports_[id].peer].node : kNone;
  }
  // Whether the port has a cable on which neither end is known to be short of Active.
  bool CarriesData(PortId id) const;
  // Whether the port can be a destination: an end port with a cable, or a switch's port 0.
  bool IsAddressable(PortId id) const {
    return IsSwitch(ports_[id].node) ? ports_[id].number == 0 : ports_[id].cabled();
  }

  // The rate of a port's link: what either end reports, and the lower where they differ.
  LinkRate RateOf(PortId id) const;

  // The highest plane; 0 in a fabric without planes.
  unsigned plane_count() const { return plane_count_; }
  // Whether the port's cable joins two planes, as those between the chips of one XDR switch do.
  bool JoinsPlanes(PortId id) const {
    return ports_[id].cabled() && ports_[id].plane != ports_[ports_[id].peer].plane;
  }

  // What the source calls a port: "1/17/2" for a switch's cage, "B9D0F0/0/0/1"
  // on an adapter. Empty where it does not say.
  std::string_view Label(PortId id) const;
  // The bus, device and function in an adapter port's label, "B9D0F0"; or empty.
  std::string_view PcieAddress(PortId id) const;

  // The cabled ports of CAs and routers, aggregation nodes aside, by port GUID.
  std::span<const PortId> hosts() const { return hosts_; }
  std::span<const CablingDefect> defects() const { return defects_; }
  uint32_t ca_port_count() const { return ca_port_count_; }  // Cabled ones.
  uint32_t cable_count() const { return cable_count_; }

  // Each gives kNone when there is no such thing.
  NodeId FindNode(Guid node_guid) const;
  PortId FindPort(Guid port_guid) const;  // Port 0 for a switch.
  // The port that a user means by "35", or by a cage label such as "1/18/1" or
  // "18/1". Where the source gave no labels, those of Quantum switches are assumed.
  PortId PortNamed(NodeId id, std::string_view name) const;
  // The physical port under a virtual port. FindPort and PortAt know physical ports only.
  PortId FindVirtualPort(Guid port_guid) const;
  PortId VirtualPortAt(Lid lid) const;
  PortId PortAt(Lid lid) const {  // Any LID of a port's LMC range; the first of its planes.
    return Raw(lid) < by_lid_.size() ? by_lid_[Raw(lid)] : kNone;
  }
  // The highest LID in use; kNoLid when none is assigned.
  Lid top_lid() const { return static_cast<Lid>(by_lid_.size() - 1); }

  // How findings name things. The text may hold any bytes: escape it on output.
  std::string NodeName(NodeId id) const;  // Its ShortName, with the GUID if that is ambiguous.
  // "leaf-3 port 7", or "leaf-3 port 7 (1/4/1)" with a cage label; "leaf-3" for port 0.
  std::string PortName(PortId id) const;
  std::string LidName(Lid lid) const;  // "lid 17 (node-9 port 1)"
  // Names a port in a way that survives new LIDs and descriptions: "0x0002c90000200003/7".
  std::string PortKey(PortId id) const;

  // A copy after `edit` has changed its nodes' descriptions or its ports'
  // addresses, rates and states. NodeIds and PortIds stay the same.
  template <class Edit>
  Topology Edited(Edit edit) const {
    Topology copy = *this;
    edit(std::span(copy.nodes_), std::span(copy.ports_));
    copy.Index();
    return copy;
  }
  // A copy without the cables on these ports. NodeIds and PortIds stay the
  // same, so nodes left without a cable remain.
  Topology Unplugged(std::span<const PortId> ends) const;
  // A copy that is an ordinary fabric, without planes: only that plane's cables
  // and LIDs are left. NodeIds and PortIds stay the same.
  Topology OnPlane(unsigned plane) const;

 private:
  friend class TopologyBuilder;
  void Index();

  std::vector<Node> nodes_;
  std::vector<Port> ports_;
  std::vector<CablingDefect> defects_;

  // Derived by Index().
  uint32_t switch_count_ = 0;
  uint32_t switch_port_count_ = 0;
  uint32_t ca_port_count_ = 0;
  uint32_t cable_count_ = 0;
  unsigned plane_count_ = 0;
  std::vector<PortId> hosts_;
  std::vector<PortId> by_lid_{kNone};
  std::vector<std::pair<Guid, PortId>> by_port_guid_;
  std::vector<std::pair<Guid, PortId>> by_virtual_guid_;
  std::vector<std::pair<Lid, PortId>> by_virtual_lid_;
  std::vector<bool> ambiguous_name_;
};

}  // namespace ibverify
