// Path SL files, as ibdiagnet writes and ibdmchk reads them: `0xSOURCE DLID SL`.
#pragma once

#include <string>
#include <vector>

#include "src/fabric/service_levels.h"

namespace ibverify {

struct PathSlDump {
  struct Source {
    Guid guid;  // A node's, which stands for all its ports, or a port's.
    uint64_t line;
    std::vector<SlMask> by_lid;
  };

  std::string file;
  std::vector<Source> sources;
  uint64_t last_line = 0;
};

// A path that is listed with several SLs may use any of them. `dumps` is not empty.
PathSls AssemblePathSls(std::vector<PathSlDump> dumps, const Topology& topology);

}  // namespace ibverify
