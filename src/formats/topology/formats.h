// The formats that describe cabling. Each reader adds a TopologyDump.
#pragma once

#include <vector>

#include "src/formats/input/format.h"

namespace ibverify {

Format IbnetdiscoverFormat();  // Plain, grouped and ibdiagnet's; also ibsim net files.
Format IbnetdiscoverPortsFormat();
Format IblinkinfoFormat();
Format SubnetLstFormat();
Format DbCsvFormat();  // May add FdbTops and AdaptiveRoutingSign too.

inline std::vector<Format> TopologyFormats() {
  return {SubnetLstFormat(), IbnetdiscoverFormat(), IbnetdiscoverPortsFormat(), IblinkinfoFormat(),
          DbCsvFormat()};
}

}  // namespace ibverify
