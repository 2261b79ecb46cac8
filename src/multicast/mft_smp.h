// Directed-route SMPs for MulticastForwardingTable and MulticastFDBTop, in libibmad's field layout.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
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

using SwitchInfoBytes = std::array<uint8_t, 64>;

struct SwitchInfoSmp {
  uint32_t transaction = 0;
  uint16_t status = 0;
  uint16_t top = 0;  // MulticastFDBTop
  SwitchInfoBytes bytes{};
};

Mad EncodeSwitchInfoGet(uint32_t transaction, std::span<const PortNum> route, uint64_t m_key);
// A Set that changes nothing in `held` but MulticastFDBTop.
Mad EncodeTopSet(uint32_t transaction, SwitchInfoBytes held, uint16_t top,
                 std::span<const PortNum> route, uint64_t m_key);
// Nothing if the MAD is of another attribute.
std::optional<SwitchInfoSmp> DecodeSwitchInfoSmp(Mad mad);

}  // namespace ibverify
