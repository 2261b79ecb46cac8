// Writes path SLs and SL2VL tables in the forms that ibdmchk reads too.
#pragma once

#include "src/fabric/service_levels.h"
#include "src/formats/output/outputs.h"

namespace ibverify {

// Rows of source port GUID, DLID and SL.
void WritePathSls(const Topology& topology, const PathSls& sls, const TextSink& sink);

// As opensm-sl2vl.dump.
void WriteSl2Vl(const Topology& topology, const Sl2VlTables& tables, const TextSink& sink);

}  // namespace ibverify
