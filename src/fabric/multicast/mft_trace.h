// What a subnet manager sent to the multicast forwarding tables.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "src/fabric/multicast/mft_block.h"

namespace ibverify {

// A tally by block, so its size does not grow with the length of the trace.
struct MftTrace {
  struct Sends {
    uint64_t count = 0;
    uint64_t retries = 0;          // Those that follow a Set seen to fail.
    std::optional<MftBlock> last;  // Where the trace has the data.
    std::string first_seen;        // For messages: "opensm.log:17".
  };

  std::map<std::pair<Guid, BlockAddress>, Sends> blocks;  // By node GUID.
};

}  // namespace ibverify
