// The formats that describe unicast routing.
#pragma once

#include <vector>

#include "src/formats/input/format.h"

namespace ibverify {

Format FdbsFormat();         // OpenSM's and ibdiagnet's; adds an LftDump per switch.
Format LftFormat();          // opensm-lfts.dump, dump_fts and ibroute; likewise.
Format PathSlFormat();       // Adds a PathSlDump.
Format OpenSmSl2VlFormat();  // Adds an Sl2VlDump.
Format SlvlFormat();         // ibdiagnet's; likewise.
Format FarFormat();          // Adds a FarDump, and an LftDump per switch.
Format CaOrderFormat();      // Adds a CaOrderDump.
Format ToolFailureFormat();  // Adds a ToolFailure.

inline std::vector<Format> UnicastFormats() {
  return {FdbsFormat(), LftFormat(), PathSlFormat(),  OpenSmSl2VlFormat(),
          SlvlFormat(), FarFormat(), CaOrderFormat(), ToolFailureFormat()};
}

}  // namespace ibverify
