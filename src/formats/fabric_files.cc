#include "src/formats/fabric_files.h"

#include <algorithm>

#include "src/fabric/input_error.h"
#include "src/formats/topology/formats.h"
#include "src/formats/topology/merge.h"
#include "src/formats/topology/switch_settings.h"
#include "src/formats/unicast/assemble_tables.h"
#include "src/formats/unicast/ca_order.h"
#include "src/formats/unicast/formats.h"
#include "src/formats/unicast/path_sl.h"
#include "src/formats/unicast/sl2vl.h"

namespace ibverify {
namespace {

void NoteYieldingDesigns(const std::vector<TopologyDump>& dumps, std::vector<SourceFile>& sources) {
  if (std::ranges::all_of(dumps, &TopologyDump::is_design)) return;
  for (const TopologyDump& dump : dumps) {
    const auto source = std::ranges::find(sources, dump.file, &SourceFile::path);
    if (!dump.is_design() || source == sources.end()) continue;
    source->used = false;
    source->note = "a topology without LIDs yields to a dump";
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

std::vector<Format> FabricFormats() {
  std::vector<Format> formats = TopologyFormats();
  for (Format& format : UnicastFormats()) formats.push_back(std::move(format));
  return formats;
}

std::optional<Fabric> AssembleFabric(Documents& documents, std::vector<SourceFile>& sources) {
  std::vector<TopologyDump> topologies = documents.Take<TopologyDump>();
  std::vector<LftDump> tables = documents.Take<LftDump>();
  if (topologies.empty()) {
    if (tables.empty()) return std::nullopt;
    throw InputError(tables.front().file, tables.front().first_line,
                     "forwarding tables cannot be checked without the topology: add "
                     "opensm-subnet.lst or ibnetdiscover output");
  }
  NoteYieldingDesigns(topologies, sources);
  TopologyDump cabling = MergeTopologies(std::move(topologies));

  Fabric fabric;
  // Hosts cabled back to back have no tables to give.
  if (!tables.empty() ||
      (cabling.topology.switch_count() == 0 && cabling.topology.top_lid() != kNoLid)) {
    fabric.unicast = AssembleTables(std::move(tables), cabling);
  }
  fabric.topology = std::move(cabling.topology);
  const Topology& topology = fabric.topology;
  fabric.ca_order = AssembleCaOrder(documents.Take<CaOrderDump>(), topology);
  if (const auto signs = documents.Take<AdaptiveRoutingSign>(); !signs.empty()) {
    fabric.adaptive_routing = signs.front().where;
  }
  for (const AdaptiveSettings& settings : documents.Take<AdaptiveSettings>()) {
    ApplyAdaptiveSettings(settings, fabric);
  }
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
