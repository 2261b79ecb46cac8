#include "src/live/switch_tables.h"

#include <infiniband/mad.h>

#include <algorithm>

namespace ibverify {
namespace {

constexpr unsigned kLidsPerBlock = 64;

// One table, of which each switch has some number of blocks.
struct TableScan {
  std::string_view name;
  uint16_t attribute;
  std::function<size_t(NodeId)> block_count;
  std::function<uint32_t(NodeId, size_t block)> modifier;
  std::function<void(NodeId, uint32_t modifier, const uint8_t* data)> store;
};

// Goes round the switches block by block, so that none has more than a few
// requests at once. Returns whether all answered.
bool Scan(MadPort& port, Discovery& fabric, const TableScan& table) {
  const size_t switches = fabric.topology.switch_count();
  std::vector<size_t> blocks(switches);
  for (NodeId at = 0; at < switches; ++at) blocks[at] = table.block_count(at);
  bool whole = true;
  port.GetAll(
      switches == 0 ? 0 : switches * std::ranges::max(blocks),
      [&](size_t i) -> std::optional<Get> {
        const NodeId at = i % switches;
        if (i / switches >= blocks[at]) return std::nullopt;
        return Get{&fabric.TargetOfSwitch(at), table.attribute, table.modifier(at, i / switches)};
      },
      [&](size_t i, Answer answer) {
        const NodeId at = i % switches;
        if (answer.data != nullptr) {
          return table.store(at, table.modifier(at, i / switches), answer.data);
        }
        fabric.NoteSilence(at, table.name);
        blocks[at] = 0;
        whole = false;
      });
  return whole;
}

bool AllTopsAreKnown(const Discovery& fabric) {
  return std::ranges::all_of(
      fabric.nodes, [](const FoundNode& node) { return !node.is_switch() || node.switch_info; });
}

// A node with one data VL need have no table.
bool HasOnlyVlZero(const Discovery& fabric, PortId port) {
  const std::optional<PortInfo>& agent = fabric.AgentOf(port).info;
  return agent && !agent->maps_sls();
}

VlMap VlMapOf(const uint8_t* data) {
  VlMap map;
  for (unsigned sl = 0; sl < kSlCount; ++sl)
    map.Set(sl, data[sl / 2] >> (sl % 2 == 0 ? 4 : 0) & 0xF);
  return map;
}

bool ReadHostVlMaps(MadPort& port, Discovery& fabric, Sl2VlTables& tables) {
  const std::span<const PortId> hosts = fabric.topology.hosts();
  bool whole = true;
  port.GetAll(
      hosts.size(),
      [&](size_t i) -> std::optional<Get> {
        if (tables.Get(0, hosts[i])) return std::nullopt;
        if (!HasOnlyVlZero(fabric, hosts[i])) {
          return Get{&*fabric.AgentOf(hosts[i]).target, IB_ATTR_SLVL_TABLE};
        }
        tables.Set(0, hosts[i], VlMap{0});
        return std::nullopt;
      },
      [&](size_t i, Answer answer) {
        if (answer.data != nullptr) return tables.Set(0, hosts[i], VlMapOf(answer.data));
        fabric.NoteSilence(fabric.topology.port(hosts[i]).node, "SLtoVLMappingTable");
        whole = false;
      });
  return whole;
}

}  // namespace

std::optional<UnicastTables> ReadUnicastTables(MadPort& port, Discovery& fabric) {
  if (!AllTopsAreKnown(fabric)) return std::nullopt;
  UnicastTables tables(fabric.topology.switch_count(), fabric.topology.top_lid());
  const auto lid_count = [&](NodeId at) {
    return Raw(std::min(fabric.nodes[at].switch_info->unicast_top, tables.top())) + 1U;
  };
  const TableScan lft{
      .name = "LinearForwardingTable",
      .attribute = IB_ATTR_LINEARFORWTBL,
      .block_count = [&](NodeId at) { return (lid_count(at) + kLidsPerBlock - 1) / kLidsPerBlock; },
      .modifier = [](NodeId, size_t block) { return block; },
      .store =
          [&](NodeId at, uint32_t block, const uint8_t* data) {
            const unsigned first = block * kLidsPerBlock;
            std::copy_n(data, std::min(kLidsPerBlock, lid_count(at) - first),
                        &tables.row(at)[first]);
          }};
  if (!Scan(port, fabric, lft)) return std::nullopt;
  // Switches keep stale entries for LIDs that no port has.
  for (Lid lid = kNoLid; lid <= tables.top(); lid = lid + 1) {
    if (fabric.topology.PortAt(lid) != kNone) continue;
    for (NodeId at = 0; at < tables.switch_count(); ++at) tables.Set(at, lid, kNoRoute);
  }
  return tables;
}

std::optional<MulticastTables> ReadMulticastTables(MadPort& port, Discovery& fabric) {
  if (!AllTopsAreKnown(fabric)) return std::nullopt;
  MulticastTables tables;
  const auto positions = [&](NodeId at) {
    return PositionCount(fabric.topology.node(at).port_count);
  };
  const auto block_count = [&](NodeId at) {
    return (fabric.nodes[at].switch_info->mlids_in_use + kMlidsPerBlock - 1) / kMlidsPerBlock *
           positions(at);
  };
  const auto modifier = [&](NodeId at, size_t i) {
    return BlockAddress{static_cast<uint16_t>(i / positions(at)),
                        static_cast<uint8_t>(i % positions(at))}
        .modifier();
  };
  const auto store = [&](NodeId at, uint32_t modifier, const uint8_t* data) {
    const BlockAddress address = BlockAddress::OfModifier(modifier);
    const size_t in_use =
        fabric.nodes[at].switch_info->mlids_in_use - address.block * kMlidsPerBlock;
    MftBlock block{};
    for (size_t i = 0; i < std::min(in_use, block.size()); ++i) {
      block[i] = data[2 * i] << 8 | data[2 * i + 1];
    }
    tables.SetBlock(at, address, block);
  };
  const TableScan mft{"MulticastForwardingTable", IB_ATTR_MULTICASTFORWTBL, block_count, modifier,
                      store};
  return Scan(port, fabric, mft) ? std::optional(std::move(tables)) : std::nullopt;
}

bool ReadSl2VlTables(MadPort& port, Discovery& fabric, const PortPairs* wanted,
                     Sl2VlTables& tables) {
  const Topology& topology = fabric.topology;
  std::vector<std::vector<uint16_t>> modifiers(topology.switch_count());
  for (PortId exit = 0; exit < topology.switch_port_count(); ++exit) {
    const Port& output = topology.port(exit);
    if (!output.cabled()) continue;
    const bool has_no_table = HasOnlyVlZero(fabric, exit);
    for (const Port& input : topology.PortsOf(output.node)) {
      // No packet leaves by the port that it came in by.
      if (!input.cabled() || &input == &output || tables.Get(input.number, exit)) continue;
      if (has_no_table) {
        tables.Set(input.number, exit, VlMap{0});
      } else if (wanted == nullptr || (*wanted)[exit].Has(input.number)) {
        modifiers[output.node].push_back(input.number << 8 | output.number);
      }
    }
  }
  const TableScan sl2vl{.name = "SLtoVLMappingTable",
                        .attribute = IB_ATTR_SLVL_TABLE,
                        .block_count = [&](NodeId at) { return modifiers[at].size(); },
                        .modifier = [&](NodeId at, size_t i) { return modifiers[at][i]; },
                        .store =
                            [&](NodeId at, uint32_t modifier, const uint8_t* data) {
                              tables.Set(modifier >> 8, topology.PortOf(at, modifier & 0xFF),
                                         VlMapOf(data));
                            }};
  return Scan(port, fabric, sl2vl) && ReadHostVlMaps(port, fabric, tables);
}

PortId PortBehind(MadPort& port, const Discovery& fabric, Lid lid) {
  const Topology& topology = fabric.topology;
  PortId at = fabric.local;
  if (!topology.IsSwitch(topology.port(at).node)) at = topology.port(at).peer;
  for (size_t hops = 0; at != kNone && hops <= kMaxRouteLength; ++hops) {
    const NodeId node = topology.port(at).node;
    if (!topology.IsSwitch(node)) return at;
    const std::optional<SwitchInfo>& info = fabric.nodes[node].switch_info;
    if (!info || lid > info->unicast_top) return kNone;
    const Get get{&fabric.TargetOfSwitch(node), IB_ATTR_LINEARFORWTBL, Raw(lid) / kLidsPerBlock};
    PortId exit = kNone;
    port.GetAll(
        1, [&](size_t) { return get; },
        [&](size_t, Answer answer) {
          if (answer.data == nullptr) return;
          exit = topology.PortOf(node, answer.data[Raw(lid) % kLidsPerBlock]);
        });
    at = exit == kNone ? kNone : topology.port(exit).peer;
  }
  return kNone;
}

}  // namespace ibverify
