// Reads the P_Key tables of a running fabric.
#pragma once

#include "src/formats/partitions/pkey_tables.h"
#include "src/live/discovery.h"

namespace ibverify {

// Of every end port, of each switch itself, and of each switch port that an end port is
// cabled to. A port that does not answer is left out, and noted in `fabric`.
PKeyTables ReadPKeyTables(MadPort& port, Discovery& fabric);

}  // namespace ibverify
