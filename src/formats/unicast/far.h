// ibdiagnet2.far: each switch's adaptive routing groups, and the entries that use them.
#pragma once

#include <string>
#include <vector>

#include "src/fabric/fabric.h"

namespace ibverify {

// The static ports of the same file come as LftDumps.
struct FarDump {
  struct Switch {
    Guid guid{};
    uint64_t line = 0;
    AdaptiveGroups groups;
    uint64_t first_adaptive_line = 0;  // 0 if every entry is Static.
    bool hashes = false;               // Some entry chooses by a hash of the packet's header.
  };

  std::string file;
  uint64_t last_line = 0;
  std::vector<Switch> switches;  // Those that have a table.
};

// Fills in `fabric.groups`, and `fabric.adaptive_routing` if that is empty. A switch may be left
// out only if `settings_given` and `fabric.modes` does not show it to be adaptive. Throws
// InputError if another is missing, or two files disagree.
void AssembleGroups(std::vector<FarDump> dumps, bool settings_given, Fabric& fabric);

}  // namespace ibverify
