// The formats that describe cabling. Each reader adds a TopologyDump.
#pragma once

#include <vector>

#include "src/formats/input/format.h"

namespace ibverify {

Format IbnetdiscoverFormat();  // Plain, grouped and ibdiagnet's; also ibsim net files.
Format IbnetdiscoverPortsFormat();
Format IblinkinfoFormat();
Format SubnetLstFormat();
Format IbdiagnetLstFormat();  // The same, for a file known to list each cable only once.

// Without ibdiagnet's, which are in src/formats/ibdiagnet.
inline std::vector<Format> TopologyFormats() {
  return {SubnetLstFormat(), IbnetdiscoverFormat(), IbnetdiscoverPortsFormat(), IblinkinfoFormat()};
}

}  // namespace ibverify
