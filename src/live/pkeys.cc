#include "src/live/pkeys.h"

#include <infiniband/mad.h>

#include <algorithm>

namespace ibverify {
namespace {

constexpr unsigned kPKeysPerBlock = 32;

// What discovery already knows of the table; nothing if the port's is not to be read.
std::optional<PortPKeys> EmptyTableOf(const Discovery& fabric, PortId id) {
  const Topology& topology = fabric.topology;
  const FoundNode& node = fabric.nodes[topology.port(id).node];
  if (topology.IsAddressable(id)) return PortPKeys{.capacity = node.info.partition_capacity};
  const std::optional<PortInfo>& info = fabric.PortAt(id).info;
  if (!topology.port(id).cabled() || topology.IsSwitch(topology.Neighbour(id)) ||
      !node.switch_info || !info) {
    return std::nullopt;
  }
  return PortPKeys{.capacity = node.switch_info->partition_capacity,
                   .can_enforce = node.switch_info->can_enforce,
                   .enforces = info->enforces()};
}

void StoreBlock(unsigned block, const uint8_t* data, PortPKeys& port) {
  const size_t first = size_t{block} * kPKeysPerBlock;
  for (size_t i = 0; i < kPKeysPerBlock && first + i < port.capacity; ++i) {
    const PKey key = data[2 * i] << 8 | data[2 * i + 1];
    if (PartitionOf(key) == 0) continue;
    port.table.resize(std::max(port.table.size(), first + i + 1));
    port.table[first + i] = key;
  }
}

}  // namespace

PKeyTables ReadPKeyTables(MadPort& port, Discovery& fabric) {
  constexpr unsigned kMostSilences = 3;  // Each takes seconds.
  const Topology& topology = fabric.topology;
  struct Block {
    PortId port;
    unsigned number;
  };
  std::vector<Block> blocks;
  std::map<PortId, PortPKeys> read;
  for (PortId id = 0; id < topology.ports().size(); ++id) {
    const std::optional<PortPKeys> table = EmptyTableOf(fabric, id);
    if (!table) continue;
    read[id] = *table;
    for (unsigned i = 0; i * kPKeysPerBlock < table->capacity; ++i) blocks.push_back({id, i});
  }
  // Neighbours in this order are on different nodes, so no agent is swamped.
  std::ranges::stable_sort(blocks, {}, [&](Block block) {
    return std::pair(block.number, topology.port(block.port).number);
  });

  std::vector<unsigned> silences(topology.nodes().size());
  port.GetAll(
      blocks.size(),
      [&](size_t i) -> std::optional<Get> {
        const Port& each = topology.port(blocks[i].port);
        if (silences[each.node] >= kMostSilences) read.erase(blocks[i].port);
        if (!read.contains(blocks[i].port)) return std::nullopt;
        const uint32_t outer_port = topology.IsSwitch(each.node) ? each.number : 0;
        return Get{&*fabric.AgentOf(blocks[i].port).target, IB_ATTR_PKEY_TBL,
                   outer_port << 16 | blocks[i].number};
      },
      [&](size_t i, Answer answer) {
        const auto table = read.find(blocks[i].port);
        if (table == read.end()) return;
        if (answer.data != nullptr) return StoreBlock(blocks[i].number, answer.data, table->second);
        const NodeId node = topology.port(blocks[i].port).node;
        ++silences[node];
        fabric.NoteSilence(node, "P_KeyTable");
        read.erase(table);
      });

  PKeyTables tables;
  if (const auto& local = fabric.AgentOf(fabric.local).info) tables.sm_lid = local->sm_lid();
  for (auto& [id, table] : read) {
    const Port& each = topology.port(id);
    tables.ports[{topology.node(each.node).guid, each.number}] = std::move(table);
  }
  return tables;
}

}  // namespace ibverify
