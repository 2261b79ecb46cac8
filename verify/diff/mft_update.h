// The MFT blocks that changed between two states, beside those that were sent.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "src/fabric/counterparts.h"
#include "src/fabric/multicast/mft_trace.h"
#include "src/fabric/multicast/multicast_tables.h"

namespace ibverify {

struct SwitchBlock {
  NodeId at;  // In the later state.
  BlockAddress address;

  auto operator<=>(const SwitchBlock&) const = default;
};

// In order. A new switch counts as having had an empty table.
std::vector<SwitchBlock> ChangedBlocks(const MulticastTables& before, const MulticastTables& after,
                                       const Matching& matching);

struct MftUpdate {
  // Throws InputError if the trace names a switch that neither state has.
  MftUpdate(const MulticastTables& before, const MulticastTables& after, const Matching& matching,
            const MftTrace& trace, std::span<const Guid> reset);

  const Topology& topology;  // Both are the later state's.
  const MulticastTables& tables;
  const MftTrace& trace;
  std::vector<SwitchBlock> needed;  // In order: what changed, and what a reset switch lost.
  std::vector<bool> may_get_all;    // By switch: it is new, reset or recabled.
  uint64_t sent = 0;
};

// "block 3 position 1 (0xC060-0xC07F, ports 16-31)"
std::string Name(BlockAddress address);

}  // namespace ibverify
