// The files that a perftest run leaves. Their readers add PerftestRun and
// PerftestNote documents, which CollectPerftestRuns() joins.
#pragma once

#include "src/formats/input/format.h"

namespace ibverify {

// The names of the formats that only speak of runs in other files.
inline constexpr std::string_view kPerftestCompanion = "stderr or exit status";
inline constexpr std::string_view kPerftestRunList = "perftest run list";

// What it prints: any number of runs, from one end or both, with or without stderr.
Format PerftestTextFormat();
// What --out_json writes, which was not JSON before perftest 24.01.
Format PerftestJsonFormat();
// Bandwidth rows alone, as grep leaves them; each may follow a run number and an exit status.
Format PerftestRowsFormat();
// NAME.stderr.txt or NAME.exit, known by name alone.
Format PerftestCompanionFormat();
// Lines of the form "NAME client=0 server=1 : COMMAND".
Format PerftestRunListFormat();

}  // namespace ibverify
