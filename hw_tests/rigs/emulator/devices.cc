#include "hw_tests/rigs/emulator/devices.h"

#include <algorithm>

namespace ibverify::emulator {
namespace {

// Bits of PortInfo.CapabilityMask.
constexpr uint32_t kIsSm = 1U << 1;
constexpr uint32_t kHasTraps = 1U << 3;
constexpr uint32_t kHasSlMapping = 1U << 6;
constexpr uint32_t kHasExtendedSpeeds = 1U << 14;
constexpr uint32_t kHasClientReregister = 1U << 25;
constexpr uint32_t kHasMulticastFdbTop = 1U << 30;

// Values of PortInfo.PortPhysicalState.
constexpr uint32_t kPolling = 2;
constexpr uint32_t kLinkUp = 5;

constexpr unsigned kMulticastCapacity = 1024;

unsigned PKeyCapacity(bool older) { return older ? 32 : 64; }

void ShowRate(LinkRate rate, Attribute& info) {
  const uint32_t width = rate.lanes == 1 ? 1 : rate.lanes == 4 ? 2 : rate.lanes == 8 ? 4 : 8;
  const uint32_t speed = rate.speed == Speed::kSdr ? 1 : rate.speed == Speed::kDdr ? 2 : 4;
  const uint32_t extended = rate.speed == Speed::kFdr ? 1 : rate.speed == Speed::kEdr ? 2 : 0;
  const auto show = [&](uint32_t code, MAD_FIELDS active, MAD_FIELDS supported,
                        MAD_FIELDS enabled) {
    info.Set(active, code);
    for (const MAD_FIELDS field : {supported, enabled}) {
      info.Set(field, code == 0 ? 0 : 2 * code - 1);
    }
  };
  show(width, IB_PORT_LINK_WIDTH_ACTIVE_F, IB_PORT_LINK_WIDTH_SUPPORTED_F,
       IB_PORT_LINK_WIDTH_ENABLED_F);
  show(speed, IB_PORT_LINK_SPEED_ACTIVE_F, IB_PORT_LINK_SPEED_SUPPORTED_F,
       IB_PORT_LINK_SPEED_ENABLED_F);
  show(extended, IB_PORT_LINK_SPEED_EXT_ACTIVE_F, IB_PORT_LINK_SPEED_EXT_SUPPORTED_F,
       IB_PORT_LINK_SPEED_EXT_ENABLED_F);
}

}  // namespace

Devices::Devices(Topology design, std::set<Guid> older)
    : design_(std::move(design)),
      older_(std::move(older)),
      ports_(design_.ports().size()),
      switches_(design_.switch_count()),
      plugged_(ports_.size(), true),
      powered_(design_.nodes().size(), true) {
  for (const Port& port : design_.ports()) cable_to_.push_back(port.peer);
  for (NodeId id = 0; id < design_.nodes().size(); ++id) Reset(id);
  for (PortId id = 0; id < ports_.size(); ++id) UpdateLink(id);
}

Attribute Devices::NodeInfo(PortId entered_by) const {
  const Port& port = design_.port(entered_by);
  const Node& node = design_.node(port.node);
  Attribute info;
  info.Set(IB_NODE_BASE_VERS_F, 1);
  info.Set(IB_NODE_CLASS_VERS_F, 1);
  info.Set(IB_NODE_TYPE_F, node.type == NodeType::kSwitch ? IB_NODE_SWITCH
                           : node.type == NodeType::kCa   ? IB_NODE_CA
                                                          : IB_NODE_ROUTER);
  info.Set(IB_NODE_NPORTS_F, node.port_count);
  info.Set64(IB_NODE_SYSTEM_GUID_F, Raw(node.system_guid != Guid{} ? node.system_guid : node.guid));
  info.Set64(IB_NODE_GUID_F, Raw(node.guid));
  info.Set64(IB_NODE_PORT_GUID_F, Raw(port.guid));
  info.Set(IB_NODE_PARTITION_CAP_F, PKeyCapacity(IsOlder(port.node)));
  info.Set(IB_NODE_LOCAL_PORT_F, port.number);
  return info;
}

PortId Devices::Peer(PortId id) const {
  const PortId far = cable_to_[id];
  const bool up = far != kNone && plugged_[id] && powered_[design_.port(id).node] &&
                  powered_[design_.port(far).node];
  return up ? far : kNone;
}

LinkRate Devices::RateOf(PortId id) const {
  const auto usable = [&](PortId end) {
    LinkRate rate = design_.RateOf(end);
    if (rate.lanes == 0 || rate.lanes == 2) rate.lanes = 4;
    if (rate.speed == Speed::kUnknown || rate.speed == Speed::kFdr10) rate.speed = Speed::kQdr;
    rate.speed = std::min(rate.speed, Speed::kEdr);
    return rate;
  };
  return cable_to_[id] == kNone ? usable(id) : std::min(usable(id), usable(cable_to_[id]));
}

std::vector<bool> Devices::ReachedFrom(PortId origin) const {
  std::vector<bool> reached(ports_.size());
  reached[origin] = true;
  for (std::vector<PortId> exits{origin}; !exits.empty();) {
    const PortId far = Peer(exits.back());
    exits.pop_back();
    if (far == kNone || reached[far]) continue;
    reached[far] = true;
    const NodeId at = design_.port(far).node;
    if (!design_.IsSwitch(at)) continue;
    for (const Port& port : design_.PortsOf(at)) {
      exits.push_back(design_.PortOf(at, port.number));
      reached[exits.back()] = true;
    }
  }
  return reached;
}

void Devices::SetPlugged(PortId id, bool plugged) {
  if (cable_to_[id] == kNone) return;
  plugged_[id] = plugged_[cable_to_[id]] = plugged;
  UpdateLink(id);
}

void Devices::SwapCables(PortId a, PortId b) {
  if (cable_to_[a] == kNone || cable_to_[b] == kNone || cable_to_[a] == b) return;
  for (const PortId end : {a, b}) SetPlugged(end, false);
  std::swap(cable_to_[a], cable_to_[b]);
  for (const PortId end : {a, b}) {
    cable_to_[cable_to_[end]] = end;
    SetPlugged(end, true);
  }
}

void Devices::Retrain(PortId id) {
  if (Peer(id) == kNone) return;
  SetPlugged(id, false);
  SetPlugged(id, true);
}

void Devices::SetPowered(NodeId id, bool powered) {
  if (powered_[id] == powered) return;
  powered_[id] = powered;
  if (!powered) Reset(id);
  for (const Port& port : design_.PortsOf(id)) UpdateLink(design_.PortOf(id, port.number));
}

void Devices::SetIsSm(PortId id, bool is_sm) {
  Attribute& info = ports_[id].info;
  info.Set(IB_PORT_CAPMASK_F, (info.Get(IB_PORT_CAPMASK_F) & ~kIsSm) | (is_sm ? kIsSm : 0));
}

void Devices::Reset(NodeId id) {
  if (design_.IsSwitch(id)) {
    switches_[id] = {};
    Attribute& info = switches_[id].info;
    info.Set(IB_SW_LINEAR_FDB_CAP_F, Raw(kMaxUnicastLid) + 1U);
    info.Set(IB_SW_MCAST_FDB_CAP_F, kMulticastCapacity);
    info.Set(IB_SW_PARTITION_ENFORCE_CAP_F, PKeyCapacity(IsOlder(id)));
    info.Set(IB_SW_PARTITION_ENF_INB_F, 1);
    info.Set(IB_SW_PARTITION_ENF_OUTB_F, 1);
    info.Set(IB_SW_OPT_SLTOVL_MAPPING_F, !IsOlder(id));
    info.Set(IB_SW_ENHANCED_PORT0_F, !IsOlder(id));
  }
  for (const Port& port : design_.PortsOf(id)) ResetPort(design_.PortOf(id, port.number));
}

void Devices::ResetPort(PortId id) {
  const Port& port = design_.port(id);
  const bool on_switch = design_.IsSwitch(port.node);
  const bool older = IsOlder(port.node);
  PortRegisters& registers = ports_[id] = {};
  registers.pkeys.resize(PKeyCapacity(older));
  registers.pkeys[0] = kFullMembership | kDefaultPartition;
  registers.sl2vl.resize(on_switch ? design_.node(port.node).port_count + 1U : 1, VlMap{0});

  Attribute& info = registers.info;
  ShowRate(RateOf(id), info);
  info.Set(IB_PORT_LINK_DOWN_DEF_F, kPolling);
  info.Set(IB_PORT_PHYS_STATE_F, kPolling);
  registers.set_state(PortState::kDown);
  info.Set(IB_PORT_MTU_CAP_F, older ? 4 : 5);
  info.Set(IB_PORT_VL_CAP_F, older ? 3 : 4);
  info.Set(IB_PORT_NEIGHBOR_MTU_F, info.Get(IB_PORT_MTU_CAP_F));
  info.Set(IB_PORT_OPER_VLS_F, info.Get(IB_PORT_VL_CAP_F));
  info.Set(IB_PORT_VL_ARBITRATION_HIGH_CAP_F, 8);
  info.Set(IB_PORT_VL_ARBITRATION_LOW_CAP_F, 8);
  if (on_switch && port.number != 0) return;

  info.Set(IB_PORT_GUID_CAP_F, 1);
  info.Set(IB_PORT_CAPMASK_F, kHasTraps | kHasSlMapping | kHasExtendedSpeeds |
                                  (on_switch ? 0 : kHasClientReregister) |
                                  (on_switch && !older ? kHasMulticastFdbTop : 0));
  if (on_switch) {
    info.Set(IB_PORT_PHYS_STATE_F, kLinkUp);
    registers.set_state(older ? PortState::kActive : PortState::kInit);
  }
}

void Devices::UpdateLink(PortId id) {
  if (cable_to_[id] == kNone) return;
  for (const PortId end : {id, cable_to_[id]}) ShowLink(end, Peer(id) != kNone);
}

void Devices::ShowLink(PortId id, bool up) {
  PortRegisters& registers = ports_[id];
  if (up == (registers.state() != PortState::kDown)) return;
  registers.set_state(up ? PortState::kInit : PortState::kDown);
  registers.info.Set(IB_PORT_PHYS_STATE_F, up ? kLinkUp : kPolling);
  ShowRate(RateOf(id), registers.info);
  const NodeId at = design_.port(id).node;
  if (design_.IsSwitch(at)) switches_[at].info.Set(IB_SW_STATE_CHANGE_F, 1);
}

}  // namespace ibverify::emulator
