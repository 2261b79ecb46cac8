// Multicast forwarding tables as files list them, and how they become one set of tables.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "src/fabric/multicast/multicast_tables.h"
#include "src/formats/input/format.h"

namespace ibverify {

struct ListedMft {
  Guid guid{};
  uint64_t line = 0;
  std::vector<std::pair<Mlid, PortNum>> bits;  // In order, each once.
};

struct MftDump {
  std::string file;
  bool omits_empty_tables = false;  // So it speaks for the switches that it leaves out.
  std::vector<ListedMft> switches;
};

// opensm.mcfdbs, and ibdiagnet's .mcfdbs. Adds an MftDump.
Format McfdbsFormat();
std::string FormatMcfdbs(const Topology& topology, const MulticastTables& tables);

// `ibroute -M` and `dump_fts -M`, as a grid or as masks. Adds an MftDump.
Format IbrouteMulticastFormat();

// Throws InputError if the dumps disagree with each other or with the
// topology, or leave a switch's table unknown.
MulticastTables AssembleMulticastTables(const Topology& topology, std::span<const MftDump> dumps);

}  // namespace ibverify
