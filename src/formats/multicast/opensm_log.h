// The MFT Sets in OpenSM's log, which records them at the debug level of osm_mcast_mgr.c.
#pragma once

#include <string>

#include "src/fabric/multicast/mft_trace.h"
#include "src/formats/input/format.h"

namespace ibverify {

// "Jan 02 02:57:35 921813 [DD6D36C0] 0x08 ->", which starts each message of a log.
bool TakeOpenSmLogPrefix(Scanner& scan, unsigned& level);

// Such Sets without the rest of a log. Known, so that they are passed over, but not read.
Format OpenSmLogFormat();

// Adds the Sets in a log, or in lines taken from one. An empty file has none.
// Throws InputError on a file that could not have shown any.
void ReadOpenSmLog(LineReader& lines, MftTrace& trace);

// One line, in OpenSM's words.
std::string FormatMftSet(Guid at, BlockAddress address);

}  // namespace ibverify
