// SL-to-VL tables: opensm-sl2vl.dump, and the .slvl rows of ibdiagnet and ibdmchk.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "src/fabric/service_levels.h"

namespace ibverify {

struct Sl2VlDump {
  struct Row {
    Guid guid;  // A node's or a port's.
    VlMap map;
    uint32_t line;
    PortNum input;
    PortNum output;
  };

  std::string file;
  std::deque<Row> rows;
  bool covers_end_ports = false;
};

// Throws InputError if tables differ, or one that packets could meet is
// missing. `dumps` is not empty.
Sl2VlTables AssembleSl2Vl(const std::vector<Sl2VlDump>& dumps, const Topology& topology);

}  // namespace ibverify
