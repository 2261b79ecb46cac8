#include "src/live/discovery.h"

#include <infiniband/ibnetdisc.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>

#include "src/fabric/input_error.h"
#include "src/fabric/multicast/mft_block.h"
#include "src/fabric/topology_builder.h"

namespace ibverify {
namespace {

// Bits of PortInfo.CapabilityMask and CapabilityMask2.
constexpr uint32_t kIsSm = 1U << 1;
constexpr uint32_t kHasExtendedSpeeds = 1U << 14;
constexpr uint32_t kHasCapabilityMask2 = 1U << 15;
constexpr uint32_t kHasExtendedSpeeds2 = 1U << 11;
constexpr unsigned kLinkUp = 5;

unsigned Field(uint8_t* attribute, MAD_FIELDS field) { return mad_get_field(attribute, 0, field); }

// libibnetdisc leaves zeros where no answer came, and no port is in state 0.
bool Answered(ibnd_port_t* port) {
  return port != nullptr && Field(port->info, IB_PORT_STATE_F) != 0;
}

// `capabilities` is the PortInfo of the port itself, or of its switch.
Speed SpeedOf(ibnd_port_t& port, uint8_t* capabilities) {
  const unsigned mask = Field(capabilities, IB_PORT_CAPMASK_F);
  if ((mask & kHasExtendedSpeeds) != 0) {
    // LinkSpeedExtActive2, bits 449 and 450, is newer than Debian's libibmad.
    if ((mask & kHasCapabilityMask2) != 0 &&
        (Field(capabilities, IB_PORT_CAPMASK2_F) & kHasExtendedSpeeds2) != 0 &&
        (port.info[56] >> 5 & 3) == 2) {
      return Speed::kXdr;
    }
    constexpr Speed kExtended[] = {Speed::kFdr, Speed::kEdr, Speed::kHdr, Speed::kNdr};
    const unsigned active = Field(port.info, IB_PORT_LINK_SPEED_EXT_ACTIVE_F);
    if (active != 0) return kExtended[std::countr_zero(active)];
  }
  if ((Field(port.ext_info, IB_MLNX_EXT_PORT_LINK_SPEED_ACTIVE_F) & 1) != 0) return Speed::kFdr10;
  constexpr Speed kBase[] = {Speed::kSdr, Speed::kDdr, Speed::kQdr, Speed::kUnknown};
  return kBase[std::countr_zero(Field(port.info, IB_PORT_LINK_SPEED_ACTIVE_F) | 8)];
}

PortFacts FactsOf(ibnd_port_t& port) {
  ibnd_node_t& node = *port.node;
  const bool is_switch = node.type == IB_NODE_SWITCH;
  const NodeType end_type = node.type == IB_NODE_ROUTER ? NodeType::kRouter : NodeType::kCa;
  PortFacts facts{.node = {.guid = Guid{node.guid},
                           .type = is_switch ? NodeType::kSwitch : end_type,
                           .description = {node.nodedesc, strnlen(node.nodedesc, IB_SMP_DATA_SIZE)},
                           .port_count = static_cast<PortNum>(node.numports)},
                  .number = static_cast<PortNum>(port.portnum),
                  .guid = Guid{port.guid}};
  ibnd_port_t* addressed = is_switch ? node.ports[0] : &port;
  if (!Answered(&port) || !Answered(addressed)) return facts;
  if (addressed->base_lid <= Raw(kMaxUnicastLid)) facts.lid = Lid{addressed->base_lid};
  facts.lmc = addressed->lmc;
  if (port.remoteport == nullptr) return facts;
  facts.rate = {LanesOfWidthCode(Field(port.info, IB_PORT_LINK_WIDTH_ACTIVE_F)),
                SpeedOf(port, addressed->info)};
  // The state after Active is ActiveDefer, which still carries data.
  facts.state =
      std::min(static_cast<PortState>(Field(port.info, IB_PORT_STATE_F)), PortState::kActive);
  return facts;
}

std::span<ibnd_port_t*> PortsOf(const ibnd_node_t& node) {
  return {node.ports, static_cast<size_t>(node.numports) + 1};
}

Topology TopologyOf(const ibnd_fabric_t& fabric) {
  TopologyBuilder builder;
  for (const ibnd_node_t* node = fabric.nodes; node != nullptr; node = node->next) {
    for (ibnd_port_t* port : PortsOf(*node)) {
      if (port == nullptr) continue;
      if (port->remoteport == nullptr) {
        builder.AddPort(FactsOf(*port));
      } else {
        builder.AddCableEnd(FactsOf(*port), FactsOf(*port->remoteport));
      }
    }
  }
  return builder.Build();
}

LiveSwitch SwitchOf(ibnd_node_t& node) {
  const ib_dr_path_t& path = node.path_portid.drpath;
  const unsigned capacity = std::min(Field(node.switchinfo, IB_SW_MCAST_FDB_CAP_F), kMlidCount);
  const unsigned top = Field(node.switchinfo, IB_SW_MCAST_FDB_TOP_F);
  const unsigned below_first = Raw(kFirstMlid) - 1;
  return {.route = {path.p + 1, path.p + 1 + path.cnt},
          .answered = Field(node.switchinfo, IB_SW_LINEAR_FDB_CAP_F) != 0,
          .unicast_top = static_cast<Lid>(Field(node.switchinfo, IB_SW_LINEAR_FDB_TOP_F)),
          .mlids_in_use = top < below_first ? capacity : std::min(top - below_first, capacity),
          .mlid_capacity = capacity};
}

void NotePorts(const ibnd_node_t& node, NodeId id, Discovery& found) {
  const bool is_switch = node.type == IB_NODE_SWITCH;
  for (int number = 0; number <= node.numports; ++number) {
    ibnd_port_t* port = node.ports[number];
    if (port == nullptr && !is_switch) continue;  // On another subnet, or down.
    if (!Answered(port)) {
      found.NoteSilence(id, "PortInfo");
      continue;
    }
    const bool addressed = !is_switch || number == 0;
    if (addressed && (Field(port->info, IB_PORT_CAPMASK_F) & kIsSm) != 0) {
      found.sm_ports.push_back(found.topology.PortOf(id, number));
    }
    const bool leads_on =
        is_switch ? number != 0 : found.topology.PortOf(id, number) == found.local;
    if (leads_on && port->remoteport == nullptr &&
        Field(port->info, IB_PORT_PHYS_STATE_F) == kLinkUp) {
      found.silences.push_back({.node = Guid{node.guid}, .port = static_cast<PortNum>(number)});
    }
  }
}

}  // namespace

DirectedRoute Discovery::RouteTo(PortId id) const {
  const Port& port = topology.port(id);
  if (topology.IsSwitch(port.node)) return switches[port.node].route;
  if (id == local || !port.cabled()) return {};
  const Port& peer = topology.port(port.peer);
  DirectedRoute route = topology.IsSwitch(peer.node) ? switches[peer.node].route : DirectedRoute();
  route.push_back(peer.number);
  return route;
}

void Discovery::NoteSilence(NodeId node, std::string_view attribute) {
  const Silence silence{.kind = Silence::Kind::kAttribute,
                        .node = topology.node(node).guid,
                        .attribute = std::string(attribute)};
  if (std::ranges::find(silences, silence) == silences.end()) silences.push_back(silence);
}

Discovery Discover(const LocalPort& local, const MadOptions& options) {
  ibnd_config_t config{.max_smps = options.outstanding,
                       .timeout_ms = options.timeout_ms,
                       .retries = kMadRetries,
                       .flags = IBND_CONFIG_MLX_EPI,
                       .mkey = options.m_key};
  std::string device = local.device;
  const std::unique_ptr<ibnd_fabric_t, void (*)(ibnd_fabric_t*)> fabric(
      ibnd_discover_fabric(device.data(), local.number, nullptr, &config), ibnd_destroy_fabric);
  if (!fabric || fabric->from_node == nullptr) {
    throw InputError(fmt::format(
        "cannot read the fabric from {} port {}; that takes access to /dev/infiniband/umad*",
        local.device, local.number));
  }
  Discovery found{.topology = TopologyOf(*fabric)};
  const Topology& topology = found.topology;
  found.local =
      topology.PortOf(topology.FindNode(Guid{fabric->from_node->guid}), fabric->from_portnum);
  if (topology.cable_count() == 0) {
    throw InputError(fmt::format("nothing answers beyond {} port {}; is its link up?", local.device,
                                 local.number));
  }
  found.switches.resize(topology.switch_count());
  for (ibnd_node_t* node = fabric->nodes; node != nullptr; node = node->next) {
    const NodeId id = topology.FindNode(Guid{node->guid});
    NotePorts(*node, id, found);
    if (!topology.IsSwitch(id)) continue;
    found.switches[id] = SwitchOf(*node);
    if (!found.switches[id].answered) found.NoteSilence(id, "SwitchInfo");
  }
  std::ranges::sort(found.sm_ports);
  return found;
}

}  // namespace ibverify
