// Directed-route SMPs for MulticastForwardingTable, in libibmad's field layout.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "src/fabric/multicast/mft_block.h"

namespace ibverify {

using Mad = std::array<uint8_t, 256>;
inline constexpr size_t kMaxDirectedHops = 63;

// What a Set and its response both carry.
struct MftSmp {
  uint32_t transaction = 0;  // The low half of the ID; the kernel owns the other.
  BlockAddress address;
  MftBlock masks{};
  uint16_t status = 0;
};

// `route` is the exit port of each hop, kMaxDirectedHops at most.
Mad EncodeMftSet(const MftSmp& smp, std::span<const PortNum> route, uint64_t m_key);
MftSmp DecodeMftSmp(Mad mad);

}  // namespace ibverify
