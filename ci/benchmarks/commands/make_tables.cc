// Dumps any topology with tables that the router would not make.
//
// usage: make_tables TOPOLOGY shortest|random FOLDER
#include <filesystem>
#include <iostream>

#include "src/fabric/distances/switch_distances.h"
#include "src/fabric/generate/random.h"
#include "src/formats/write/opensm_dumps.h"
#include "verify/check.h"

namespace ibverify {
namespace {

void MakeTables(const std::string& path, bool at_random, const std::filesystem::path& folder) {
  Fabric fabric = *ReadEvidence({&path, 1}).fabric;
  const Topology& topology = fabric.topology;
  UnicastTables& tables = fabric.unicast.emplace(topology.switch_count(), topology.top_lid());
  const ByteMatrix distances = SwitchDistances(topology);
  Random random(1);
  for (NodeId at = 0; at < topology.switch_count(); ++at) {
    const std::vector<PortNum> shortest = ShortestPorts(topology, distances, at);
    for (Lid lid{1}; lid <= topology.top_lid(); lid = lid + 1) {
      const Port& owner = topology.port(topology.PortAt(lid));
      const Port& last = owner.cabled() ? topology.port(owner.peer) : owner;
      const PortNum right = last.node == at ? last.number : shortest[last.node];
      tables.Set(at, lid, at_random ? 1 + random.Below(topology.node(at).port_count) : right);
    }
  }
  WriteOpenSmDumps(fabric, folder);
  for (const char* spare : {"opensm-lfts.dump", "opensm-ftree-ca-order.dump"}) {
    std::filesystem::remove(folder / spare);
  }
}

}  // namespace
}  // namespace ibverify

int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "usage: make_tables TOPOLOGY shortest|random FOLDER\n";
    return 2;
  }
  ibverify::MakeTables(argv[1], argv[2] == std::string_view("random"), argv[3]);
}
