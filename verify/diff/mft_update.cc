#include "verify/diff/mft_update.h"

#include <algorithm>
#include <iterator>

#include "src/fabric/input_error.h"

namespace ibverify {
namespace {

void SortOnce(std::vector<SwitchBlock>& blocks) {
  std::ranges::sort(blocks);
  blocks.erase(std::unique(blocks.begin(), blocks.end()), blocks.end());
}

void AddBlockOf(Mlid mlid, MftBit bit, std::vector<SwitchBlock>& blocks) {
  const SwitchBlock block{bit.at, BlockAddress::Of(mlid, bit.port)};
  if (blocks.empty() || blocks.back() != block) blocks.push_back(block);
}

bool HasOtherCables(const Counterparts& match, NodeId at) {
  return std::ranges::any_of(match.from.PortsOf(at), [&](const Port& port) {
    return match.CableDiffers(match.from.PortOf(at, port.number));
  });
}

bool IsNewOrRecabled(const Matching& matching, NodeId at) {
  const NodeId twin = matching.backward.OfSwitch(at);
  return twin == kNone || HasOtherCables(matching.backward, at) ||
         HasOtherCables(matching.forward, twin);
}

}  // namespace

std::vector<SwitchBlock> ChangedBlocks(const MulticastTables& before, const MulticastTables& after,
                                       const Matching& matching) {
  std::vector<SwitchBlock> blocks;
  std::vector<MftBit> earlier;
  std::vector<MftBit> flipped;
  for (unsigned index = 0; index < kMlidCount; ++index) {
    const Mlid mlid = MlidAt(index);
    earlier.clear();
    flipped.clear();
    // Switches are numbered by GUID in both states, so the order holds.
    for (const MftBit bit : before.Bits(mlid)) {
      const NodeId at = matching.forward.OfSwitch(bit.at);
      if (at != kNone) earlier.push_back({at, bit.port});
    }
    std::ranges::set_symmetric_difference(earlier, after.Bits(mlid), std::back_inserter(flipped));
    for (const MftBit bit : flipped) AddBlockOf(mlid, bit, blocks);
  }
  SortOnce(blocks);
  return blocks;
}

MftUpdate::MftUpdate(const MulticastTables& before, const MulticastTables& after,
                     const Matching& matching, const MftTrace& trace, std::span<const Guid> reset)
    : topology(matching.forward.to),
      tables(after),
      trace(trace),
      needed(ChangedBlocks(before, after, matching)) {
  for (NodeId at = 0; at < topology.switch_count(); ++at) {
    const bool was_reset = std::ranges::find(reset, topology.node(at).guid) != reset.end();
    may_get_all.push_back(was_reset || IsNewOrRecabled(matching, at));
    if (!was_reset) continue;
    for (const Mlid mlid : after.Mlids()) {
      for (const MftBit bit : after.Bits(mlid, at)) AddBlockOf(mlid, bit, needed);
    }
  }
  SortOnce(needed);

  const Topology& earlier = matching.forward.from;
  for (const auto& [key, sends] : trace.blocks) {
    if (!topology.IsSwitch(topology.FindNode(key.first)) &&
        !earlier.IsSwitch(earlier.FindNode(key.first))) {
      throw InputError(sends.first_seen, fmt::format("neither state has a switch {}", key.first));
    }
    sent += sends.count;
  }
}

std::string Name(BlockAddress address) {
  const unsigned mlid = address.block * kMlidsPerBlock;
  const unsigned port = address.position * kPortsPerPosition;
  return fmt::format("block {} position {} ({}-{}, ports {}-{})", address.block, address.position,
                     MlidAt(mlid), MlidAt(mlid + kMlidsPerBlock - 1), port,
                     port + kPortsPerPosition - 1);
}

}  // namespace ibverify
