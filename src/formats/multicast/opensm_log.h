// The MFT Sets in OpenSM's log, which records them at the debug level of osm_mcast_mgr.c.
#pragma once

#include <string>

#include "src/fabric/multicast/mft_trace.h"
#include "src/formats/input/format.h"

namespace ibverify {

// Known, so that it is passed over at its first line, but not read.
Format OpenSmLogFormat();

// Adds the Sets in a log, or in lines taken from one. An empty file has none.
// Throws InputError on a file that could not have shown any.
void ReadOpenSmLog(LineReader& lines, MftTrace& trace);

// One line, in OpenSM's words.
std::string FormatMftSet(Guid at, BlockAddress address);

}  // namespace ibverify
