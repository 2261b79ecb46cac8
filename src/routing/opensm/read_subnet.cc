#include "src/routing/opensm/read_subnet.h"

#include <array>
#include <bit>

#include "src/fabric/input_error.h"
#include "src/fabric/topology_builder.h"

namespace ibverify::opensm {
namespace {

// `addressed` is the port itself, or port 0 of its switch, which has the capabilities.
Speed SpeedOf(const osm_physp_t& port, const osm_physp_t& addressed) {
  constexpr std::array kExtended{Speed::kFdr, Speed::kEdr, Speed::kHdr, Speed::kNdr};
  constexpr std::array kBase{Speed::kSdr, Speed::kDdr, Speed::kQdr, Speed::kUnknown};
  const unsigned extended = ib_port_info_get_link_speed_ext_active(&port.port_info);
  if ((addressed.port_info.capability_mask & IB_PORT_CAP_HAS_EXT_SPEEDS) != 0 && extended != 0) {
    return kExtended.at(std::countr_zero(extended));
  }
  if ((port.ext_port_info.link_speed_active & FDR10) != 0) return Speed::kFdr10;
  return kBase.at(std::countr_zero(ib_port_info_get_link_speed_active(&port.port_info) | 8U));
}

NodeType TypeOf(const osm_node_t& node) {
  if (node.sw != nullptr) return NodeType::kSwitch;
  return node.node_info.node_type == IB_NODE_TYPE_ROUTER ? NodeType::kRouter : NodeType::kCa;
}

PortFacts FactsOf(const osm_physp_t& port) {
  const osm_node_t& node = *port.p_node;
  const osm_physp_t& addressed = node.sw != nullptr ? node.physp_table[0] : port;
  PortFacts facts{
      .node = {Guid{cl_ntoh64(node.node_info.node_guid)}, TypeOf(node),
               node.print_desc == nullptr ? "" : node.print_desc, node.node_info.num_ports},
      .number = port.port_num,
      .guid = Guid{cl_ntoh64(addressed.port_guid)},
      .lid = Lid{cl_ntoh16(addressed.port_info.base_lid)},
      .lmc = ib_port_info_get_lmc(&addressed.port_info)};
  if (port.p_remote_physp == nullptr) return facts;
  const bool between_switches = node.sw != nullptr && port.p_remote_physp->p_node->sw != nullptr;
  facts.rate = {LanesOfWidthCode(port.port_info.link_width_active), SpeedOf(port, addressed)};
  facts.state =
      between_switches && osm_link_is_healthy(&port) == 0 ? PortState::kInit : PortState::kActive;
  return facts;
}

}  // namespace

Topology ReadTopology(const osm_subn_t& subnet) {
  TopologyBuilder builder;
  ForEachItem<osm_node_t>(subnet.node_guid_tbl, [&](osm_node_t& node) {
    if (node.sw != nullptr) builder.AddPort(FactsOf(node.physp_table[0]));
    for (unsigned number = 1; number < osm_node_get_num_physp(&node); ++number) {
      const osm_physp_t* port = osm_node_get_physp_ptr(&node, number);
      if (port == nullptr || port->p_remote_physp == nullptr) continue;
      builder.AddCableEnd(FactsOf(*port), FactsOf(*port->p_remote_physp));
    }
  });
  return builder.Build();
}

std::vector<NodeId> ReadRootGuids(const osm_subn_t& subnet, const Topology& topology) {
  const char* path = subnet.opt.root_guid_file;
  if (path == nullptr) return {};
  std::vector<Guid> guids;
  const auto add = [](void* list, uint64_t guid, char*) {
    static_cast<std::vector<Guid>*>(list)->push_back(Guid{guid});
    return 0;
  };
  if (parse_node_map(path, add, &guids) != 0) {
    throw InputError(path, "OpenSM cannot read it as a list of GUIDs");
  }
  std::vector<NodeId> roots;
  for (const Guid guid : guids) {
    if (const NodeId at = topology.FindNode(guid); topology.IsSwitch(at)) roots.push_back(at);
  }
  if (roots.empty()) throw InputError(path, "it names no switch of this fabric");
  return roots;
}

}  // namespace ibverify::opensm
