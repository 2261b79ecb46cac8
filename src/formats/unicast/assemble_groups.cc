#include "src/fabric/input_error.h"
#include "src/formats/unicast/far.h"

namespace ibverify {

void AssembleGroups(std::vector<FarDump> dumps, bool settings_given, Fabric& fabric) {
  const Topology& topology = fabric.topology;
  std::vector<AdaptiveGroups> groups(topology.switch_count());
  std::vector<std::string> origins(topology.switch_count());
  const auto turned_on = [&](NodeId at, bool if_unknown) {
    if (fabric.modes.empty() || !fabric.modes[at].adaptive_sls) return if_unknown;
    return fabric.modes[at].adaptive_sls != 0 || fabric.modes[at].private_tables;
  };
  for (FarDump& dump : dumps) {
    for (FarDump::Switch& table : dump.switches) {
      // The same switch's static ports were held against the topology already.
      const NodeId at = topology.FindNode(table.guid);
      if (!origins[at].empty() && groups[at] != table.groups) {
        throw InputError(dump.file, table.line,
                         fmt::format("the adaptive groups of {} differ from those at {}",
                                     topology.NodeName(at), origins[at]));
      }
      origins[at] = fmt::format("{}:{}", dump.file, table.line);
      groups[at] = std::move(table.groups);
      if (fabric.adaptive_routing.empty() && table.first_adaptive_line != 0 &&
          turned_on(at, /*if_unknown=*/true)) {
        fabric.adaptive_routing = fmt::format("{}:{}", dump.file, table.first_adaptive_line);
      }
    }
  }
  for (NodeId at = 0; at < topology.switch_count(); ++at) {
    if (!origins[at].empty() || !turned_on(at, /*if_unknown=*/!settings_given)) continue;
    throw InputError(
        dumps.back().file, dumps.back().last_line,
        fmt::format("the adaptive routing tables end without one for switch {}; {}",
                    topology.NodeName(at),
                    settings_given ? "its settings show adaptive routing, so is the file cut short?"
                                   : "is the file cut short? If that switch is not adaptive, add "
                                     "ibdiagnet2.db_csv, which says so"));
  }
  fabric.groups = std::move(groups);
}

}  // namespace ibverify
