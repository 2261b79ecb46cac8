// Joins the forwarding tables of all files to a topology.
#pragma once

#include <vector>

#include "src/fabric/unicast_tables.h"
#include "src/formats/topology/topology_dump.h"
#include "src/formats/unicast/lft_dump.h"

namespace ibverify {

// Also settles the topology's LMC. Throws InputError if a table is missing, cut
// short, given twice with a difference, or of another fabric.
UnicastTables AssembleTables(std::vector<LftDump> dumps, TopologyDump& cabling);

}  // namespace ibverify
