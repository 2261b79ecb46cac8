// Writes adaptive routing tables in the layout of ibdiagnet2.far.
#pragma once

#include "src/fabric/fabric.h"
#include "src/formats/output/outputs.h"

namespace ibverify {

inline constexpr char kFarFileName[] = "ibdiagnet2.far";

// `fabric` must have tables and groups. An entry with a group is `Free`, and any
// other `Static`. Only each switch's first table is written, and a switch without
// a cable is left out. O(switches x LIDs).
void WriteFar(const Fabric& fabric, const TextSink& sink);

}  // namespace ibverify
