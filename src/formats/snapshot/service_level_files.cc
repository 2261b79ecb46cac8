#include "src/formats/snapshot/service_level_files.h"

#include <fmt/format.h>

#include <bit>
#include <utility>

namespace ibverify {
namespace {

void AppendMaps(const Topology& topology, const Sl2VlTables& tables, const Port& output,
                std::string& text) {
  // The planes of an adapter have one GUID, so only their numbers tell them apart.
  const unsigned number = topology.IsSwitch(output.node) || output.plane != 0 ? output.number : 0;
  std::optional<VlMap> last;  // Most tables are the same as the one before.
  std::string rest;
  for (const Port& input : topology.PortsOf(output.node)) {
    const auto map = tables.Get(input.number, topology.PortOf(output.node, output.number));
    if (!map) continue;
    if (std::exchange(last, map) != map) {
      rest = fmt::format(" {:<3} :", number);
      for (unsigned sl = 0; sl < kSlCount; ++sl) rest += fmt::format(" {:<2}", map->Vl(sl));
    }
    fmt::format_to(std::back_inserter(text), "{:<3}{}\n", input.number, rest);
  }
}

}  // namespace

void WritePathSls(const Topology& topology, const PathSls& sls, const TextSink& sink) {
  for (PortId source = topology.switch_port_count(); source < topology.ports().size(); ++source) {
    const std::string guid = fmt::format("{}", topology.port(source).guid);
    std::string text;
    for (Lid lid{1}; lid <= topology.top_lid(); lid = lid + 1) {
      for (unsigned mask = sls.Get(source, lid); mask != 0; mask &= mask - 1) {
        fmt::format_to(std::back_inserter(text), "{} {} {}\n", guid, lid, std::countr_zero(mask));
      }
    }
    sink(text);
  }
}

void WriteSl2Vl(const Topology& topology, const Sl2VlTables& tables, const TextSink& sink) {
  for (NodeId at = 0; at < topology.switch_count(); ++at) {
    const std::span<const Port> ports = topology.PortsOf(at);
    std::string text = fmt::format("Switch {}, base LID {}, \"\"\n", ports[0].guid, ports[0].lid);
    for (const Port& output : ports) AppendMaps(topology, tables, output, text);
    sink(text);
  }
  for (const PortId host : topology.hosts()) {
    const Port& port = topology.port(host);
    std::string text = fmt::format("Channel Adapter {}, base LID {}, \"\"\n", port.guid, port.lid);
    AppendMaps(topology, tables, port, text);
    sink(text);
  }
}

}  // namespace ibverify
