// The multicast forwarding tables of all switches.
#pragma once

#include <compare>
#include <span>
#include <vector>

#include "src/fabric/multicast/mft_block.h"
#include "src/fabric/topology.h"

namespace ibverify {

// One set bit: the switch copies an MLID's packets to this port, unless they came
// in by it. The port need not exist.
struct MftBit {
  NodeId at = kNone;
  PortNum port = 0;

  auto operator<=>(const MftBit&) const = default;
};

// The tables are nearly all zeros and are judged one MLID at a time, so they
// are kept as each MLID's set bits. Attached to Evidence as it is.
class MulticastTables {
 public:
  // Both take constant time when switches and their ports come in order.
  void Set(Mlid mlid, MftBit bit);
  void SetBlock(NodeId at, BlockAddress address, const MftBlock& block);  // Only sets bits.
  void Clear(Mlid mlid, MftBit bit);

  // In order of switch and port.
  std::span<const MftBit> Bits(Mlid mlid) const;
  std::span<const MftBit> Bits(Mlid mlid, NodeId at) const;
  bool Has(Mlid mlid, MftBit bit) const;
  MftBlock Block(NodeId at, BlockAddress address) const;
  // Those with any bit set, lowest first.
  std::vector<Mlid> Mlids() const;

  bool operator==(const MulticastTables&) const = default;

 private:
  std::vector<std::vector<MftBit>> by_mlid_;  // The last is never empty.
};

}  // namespace ibverify
