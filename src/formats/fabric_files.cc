#include "src/formats/fabric_files.h"

#include <algorithm>
#include <set>

#include "src/fabric/input_error.h"
#include "src/formats/topology/merge.h"
#include "src/formats/topology/switch_settings.h"
#include "src/formats/unicast/assemble_tables.h"
#include "src/formats/unicast/ca_order.h"
#include "src/formats/unicast/far.h"
#include "src/formats/unicast/lmc.h"
#include "src/formats/unicast/path_sl.h"
#include "src/formats/unicast/sl2vl.h"
#include "src/formats/unicast/stale_dumps.h"
#include "src/formats/unicast/tool_failure.h"

namespace ibverify {
namespace {

void NoteYieldingDesigns(const std::vector<TopologyDump>& dumps, std::vector<SourceFile>& sources) {
  if (std::ranges::all_of(dumps, &TopologyDump::is_design)) return;
  for (const TopologyDump& dump : dumps) {
    const auto source = std::ranges::find(sources, dump.file, &SourceFile::path);
    if (!dump.is_design() || source == sources.end()) continue;
    source->used = false;
    source->note = "it has no LIDs, so another topology was used";
  }
}

void CutAtTops(const FdbTops& tops, const Topology& topology, UnicastTables& tables) {
  for (const auto& [guid, top] : tops.by_switch) {
    const NodeId at = topology.FindNode(guid);
    if (at == kNone || !topology.IsSwitch(at) || top >= tables.top()) continue;
    std::ranges::fill(tables.row(at).subspan(Raw(top) + 1U), kNoRoute);
  }
}

SlMask AdaptiveSls(const AdaptiveSettings::Switch& settings) {
  constexpr SlMask kAll = 0xFFFF;
  if (settings.shield) return kAll;
  const SlMask by_load = !settings.enabled ? 0 : settings.by_sl ? settings.sl_mask : kAll;
  return by_load | (settings.hash_by_sl      ? settings.hash_sl_mask
                    : settings.weighted_hash ? kAll
                                             : 0);
}

// Only a .far gives a switch's further private tables with their groups.
void RequirePrivateTablesRead(const std::vector<LftDump>& tables,
                              const std::vector<FarDump>& fars) {
  for (const LftDump& table : tables) {
    if (table.further_table_line == 0 || !fars.empty()) continue;
    throw InputError(table.file, table.further_table_line,
                     "a switch with several private tables cannot be checked from this file: add "
                     "ibdiagnet2.far");
  }
}

void AssembleAdaptiveRouting(std::vector<AdaptiveSettings> all_settings,
                             std::vector<FarDump> tables, Fabric& fabric) {
  std::set<Guid> hashing;
  for (const FarDump& dump : tables) {
    for (const FarDump::Switch& table : dump.switches) {
      if (table.hashes) hashing.insert(table.guid);
    }
  }
  for (AdaptiveSettings& settings : all_settings) {
    // No setting shows plain hashing on all SLs: only the entries do.
    for (AdaptiveSettings::Switch& one : settings.switches) {
      one.weighted_hash |= hashing.contains(one.guid);
    }
    ApplyAdaptiveSettings(settings, fabric);
  }
  if (!tables.empty()) AssembleGroups(std::move(tables), !all_settings.empty(), fabric);
}

}  // namespace

void ApplyAdaptiveSettings(const AdaptiveSettings& settings, Fabric& fabric) {
  for (const AdaptiveSettings::Switch& one : settings.switches) {
    const NodeId at = fabric.topology.FindNode(one.guid);
    if (!fabric.topology.IsSwitch(at)) continue;
    fabric.modes.resize(fabric.topology.switch_count());
    ForwardingMode& mode = fabric.modes[at];
    mode.adaptive_sls = mode.adaptive_sls.value_or(0) | AdaptiveSls(one);
    mode.private_tables |= one.private_tables;
    if (fabric.adaptive_routing.empty() && (mode.adaptive_sls != 0 || mode.private_tables)) {
      fabric.adaptive_routing = one.where;
    }
  }
}

std::optional<Fabric> AssembleFabric(Documents& documents, std::vector<SourceFile>& sources,
                                     std::optional<unsigned> lmc) {
  RefuseStaleDumps(documents, sources);
  std::vector<TopologyDump> topologies = documents.Take<TopologyDump>();
  std::vector<LftDump> tables = documents.Take<LftDump>();
  RefuseToolFailures(documents.Take<ToolFailure>(), !tables.empty(), sources);
  std::vector<FarDump> adaptive_tables = documents.Take<FarDump>();
  RequirePrivateTablesRead(tables, adaptive_tables);
  if (topologies.empty()) {
    if (tables.empty()) return std::nullopt;
    throw InputError(tables.front().file, tables.front().first_line,
                     "forwarding tables cannot be checked without the topology: add "
                     "opensm-subnet.lst or ibnetdiscover output");
  }
  NoteYieldingDesigns(topologies, sources);
  TopologyDump cabling = MergeTopologies(std::move(topologies));
  if (lmc) cabling.topology = WithGivenLmc(cabling.topology, *lmc);

  Fabric fabric;
  // Hosts cabled back to back have no tables to give.
  if (!tables.empty() ||
      (cabling.topology.switch_count() == 0 && cabling.topology.top_lid() != kNoLid)) {
    fabric.unicast = AssembleTables(std::move(tables), cabling);
  }
  fabric.topology = std::move(cabling.topology);
  const Topology& topology = fabric.topology;
  fabric.ca_order = AssembleCaOrder(documents.Take<CaOrderDump>(), topology);
  AssembleAdaptiveRouting(documents.Take<AdaptiveSettings>(), std::move(adaptive_tables), fabric);
  if (!fabric.unicast) return fabric;

  for (const FdbTops& tops : documents.Take<FdbTops>()) CutAtTops(tops, topology, *fabric.unicast);
  if (auto dumps = documents.Take<PathSlDump>(); !dumps.empty()) {
    fabric.path_sls = AssemblePathSls(std::move(dumps), topology);
  }
  if (const auto dumps = documents.Take<Sl2VlDump>(); !dumps.empty()) {
    fabric.sl2vl = AssembleSl2Vl(dumps, topology);
  }
  return fabric;
}

}  // namespace ibverify
