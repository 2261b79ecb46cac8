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
  if (!std::ranges::all_of(fabric.switches, &LiveSwitch::answered)) return false;
  const size_t switches = fabric.switches.size();
  std::vector<size_t> blocks(switches);
  for (NodeId at = 0; at < switches; ++at) blocks[at] = table.block_count(at);
  bool whole = true;
  port.GetAll(
      switches == 0 ? 0 : switches * std::ranges::max(blocks),
      [&](size_t i) -> std::optional<Get> {
        const NodeId at = i % switches;
        if (i / switches >= blocks[at]) return std::nullopt;
        return Get{&fabric.switches[at].route, table.attribute, table.modifier(at, i / switches)};
      },
      [&](size_t i, const uint8_t* data) {
        const NodeId at = i % switches;
        if (data != nullptr) return table.store(at, table.modifier(at, i / switches), data);
        fabric.NoteSilence(at, table.name);
        blocks[at] = 0;
        whole = false;
      });
  return whole;
}

VlMap VlMapOf(const uint8_t* data) {
  VlMap map;
  for (unsigned sl = 0; sl < kSlCount; ++sl)
    map.Set(sl, data[sl / 2] >> (sl % 2 == 0 ? 4 : 0) & 0xF);
  return map;
}

bool ReadHostVlMaps(MadPort& port, Discovery& fabric, Sl2VlTables& tables) {
  const std::span<const PortId> hosts = fabric.topology.hosts();
  DirectedRoute route;
  bool whole = true;
  port.GetAll(
      hosts.size(),
      [&](size_t i) {
        route = fabric.RouteTo(hosts[i]);
        return Get{&route, IB_ATTR_SLVL_TABLE};
      },
      [&](size_t i, const uint8_t* data) {
        if (data != nullptr) return tables.Set(0, hosts[i], VlMapOf(data));
        fabric.NoteSilence(fabric.topology.port(hosts[i]).node, "SLtoVLMappingTable");
        whole = false;
      });
  return whole;
}

}  // namespace

std::optional<UnicastTables> ReadUnicastTables(MadPort& port, Discovery& fabric) {
  UnicastTables tables(fabric.topology.switch_count(), fabric.topology.top_lid());
  const auto lid_count = [&](NodeId at) {
    return Raw(std::min(fabric.switches[at].unicast_top, tables.top())) + 1U;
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
  MulticastTables tables;
  const auto positions = [&](NodeId at) {
    return PositionCount(fabric.topology.node(at).port_count);
  };
  const auto block_count = [&](NodeId at) {
    return (fabric.switches[at].mlids_in_use + kMlidsPerBlock - 1) / kMlidsPerBlock * positions(at);
  };
  const auto modifier = [&](NodeId at, size_t i) {
    return BlockAddress{static_cast<uint16_t>(i / positions(at)),
                        static_cast<uint8_t>(i % positions(at))}
        .modifier();
  };
  const auto store = [&](NodeId at, uint32_t modifier, const uint8_t* data) {
    const BlockAddress address = BlockAddress::OfModifier(modifier);
    const size_t in_use = fabric.switches[at].mlids_in_use - address.block * kMlidsPerBlock;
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

std::optional<Sl2VlTables> ReadSl2VlTables(MadPort& port, Discovery& fabric) {
  const Topology& topology = fabric.topology;
  std::vector<std::vector<PortNum>> cabled(topology.switch_count());
  for (const Port& each : topology.ports().first(topology.switch_port_count())) {
    if (each.cabled()) cabled[each.node].push_back(each.number);
  }
  Sl2VlTables tables(topology);
  const auto block_count = [&](NodeId at) { return cabled[at].size() * cabled[at].size(); };
  const auto input_and_output = [&](NodeId at, size_t i) {
    return cabled[at][i / cabled[at].size()] << 8 | cabled[at][i % cabled[at].size()];
  };
  const auto store = [&](NodeId at, uint32_t modifier, const uint8_t* data) {
    tables.Set(modifier >> 8, topology.PortOf(at, modifier & 0xFF), VlMapOf(data));
  };
  const TableScan sl2vl{"SLtoVLMappingTable", IB_ATTR_SLVL_TABLE, block_count, input_and_output,
                        store};
  if (!Scan(port, fabric, sl2vl) || !ReadHostVlMaps(port, fabric, tables)) return std::nullopt;
  return tables;
}

}  // namespace ibverify
