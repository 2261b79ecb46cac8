#include "src/live/discovery.h"

#include <infiniband/mad.h>

#include <algorithm>

#include "src/fabric/input_error.h"
#include "src/fabric/topology_builder.h"

namespace ibverify {
namespace {

PortFacts FactsOf(const FoundNode& node, PortNum number) {
  const FoundPort& port = node.ports[number];
  PortFacts facts{.node = {.guid = node.info.guid,
                           .type = node.info.type,
                           .description = node.description,
                           .port_count = node.info.port_count,
                           .device_id = node.info.device_id,
                           .system_guid = node.info.system_guid},
                  .number = number,
                  .guid = port.guid};
  const std::optional<PortInfo>& agent = node.AgentOf(number).info;
  if (!agent) return facts;
  facts.lid = agent->lid();
  facts.lmc = agent->lmc();
  if (!port.peer || !port.info) return facts;
  facts.state = port.info->state();
  facts.rate = port.info->Rate(*agent);
  if (port.fdr10) facts.rate.speed = Speed::kFdr10;
  return facts;
}

Topology TopologyOf(const std::vector<FoundNode>& nodes) {
  TopologyBuilder builder;
  for (const FoundNode& node : nodes) {
    for (PortNum number = 0; number <= node.info.port_count; ++number) {
      if (const std::optional<FoundEnd> peer = node.ports[number].peer) {
        builder.AddCableEnd(FactsOf(node, number), FactsOf(nodes[peer->node], peer->port));
      } else if (node.AgentOf(number).target) {
        builder.AddPort(FactsOf(node, number));
      }
    }
  }
  return builder.Build();
}

}  // namespace

const FoundPort& Discovery::PortAt(PortId id) const {
  return nodes[topology.port(id).node].ports[topology.port(id).number];
}

const FoundPort& Discovery::AgentOf(PortId id) const {
  return nodes[topology.port(id).node].AgentOf(topology.port(id).number);
}

bool Discovery::HidesSomething(PortId id) const {
  const Port& port = topology.port(id);
  return port.number != 0 && !port.cabled() && (!PortAt(id).info || PortAt(id).info->link_up());
}

void Discovery::NoteSilence(NodeId node, std::string_view attribute) {
  silences.insert({.kind = Silence::Kind::kAttribute,
                   .node = topology.node(node).guid,
                   .attribute = std::string(attribute)});
}

Discovery Discover(MadPort& port, const MKeys& keys) {
  Exploration explored = Explore(port, keys);
  Discovery found{.topology = TopologyOf(explored.nodes),
                  .silences = {explored.silences.begin(), explored.silences.end()}};
  const Topology& topology = found.topology;
  if (topology.cable_count() == 0) {
    throw InputError(
        fmt::format("nothing answers beyond {} port {}; is its link up, and is an M_Key needed?",
                    port.local().smi.device, port.local().smi.number));
  }
  found.local = topology.PortOf(topology.FindNode(explored.nodes[explored.local.node].info.guid),
                                explored.local.port);
  found.nodes = std::move(explored.nodes);
  std::ranges::sort(found.nodes, {},
                    [&](const FoundNode& node) { return topology.FindNode(node.info.guid); });
  return found;
}

std::vector<PortRates> RatesOf(const Discovery& fabric) {
  // No device has all five widths. ibsim claims them for every port, whatever it runs at.
  constexpr uint8_t kEveryWidth = 0x1F;
  std::vector<PortRates> rates;
  for (PortId id = 0; id < fabric.topology.ports().size(); ++id) {
    const Port& port = fabric.topology.port(id);
    const std::optional<PortInfo>& info = fabric.PortAt(id).info;
    const std::optional<PortInfo>& agent = fabric.AgentOf(id).info;
    if (!port.cabled() || !info || !agent || info->Supported(*agent).widths == kEveryWidth)
      continue;
    rates.push_back({fabric.topology.node(port.node).guid, port.number, info->Supported(*agent),
                     info->Enabled(*agent)});
  }
  return rates;
}

SmSurvey ReadSms(MadPort& port, const Discovery& fabric) {
  SmSurvey survey{.complete = true};
  std::vector<const SmpTarget*> targets;
  for (PortId id = 0; id < fabric.topology.ports().size(); ++id) {
    const FoundPort& found = fabric.PortAt(id);
    if (!found.target || !found.info || !found.info->has_sm()) continue;
    survey.sms.push_back({fabric.topology.port(id).guid, fabric.topology.port(id).lid});
    targets.push_back(&*found.target);
  }
  port.GetAll(
      targets.size(),
      [&](size_t i) {
        return Get{targets[i], IB_ATTR_SMINFO};
      },
      [&](size_t i, Answer answer) {
        if (answer.data == nullptr) return;
        const auto state = static_cast<SmState>(mad_get_field(answer.data, 0, IB_SMINFO_STATE_F));
        survey.sms[i].priority = mad_get_field(answer.data, 0, IB_SMINFO_PRIO_F);
        if (state <= SmState::kMaster) survey.sms[i].state = state;
      });
  return survey;
}

}  // namespace ibverify
