// The unit in which a multicast forwarding table travels: 32 MLIDs by 16 ports.
#pragma once

#include <array>
#include <compare>
#include <cstdint>

#include "src/fabric/ids.h"

namespace ibverify {

inline constexpr unsigned kMlidCount = Raw(kLastMlid) - Raw(kFirstMlid) + 1;
inline constexpr unsigned kMlidsPerBlock = 32;
inline constexpr unsigned kPortsPerPosition = 16;
inline constexpr unsigned kMaxMftBlocks = 512;
inline constexpr unsigned kMaxMftPositions = 16;

constexpr bool IsMlid(uint64_t lid) { return lid >= Raw(kFirstMlid) && lid <= Raw(kLastMlid); }
constexpr unsigned IndexOf(Mlid mlid) { return Raw(mlid) - Raw(kFirstMlid); }
constexpr Mlid MlidAt(unsigned index) { return static_cast<Mlid>(Raw(kFirstMlid) + index); }

// Port 0 counts, so 16 ports take two positions.
constexpr unsigned PositionCount(PortNum port_count) { return port_count / kPortsPerPosition + 1; }

// One port mask for each MLID, in host byte order.
using MftBlock = std::array<uint16_t, kMlidsPerBlock>;

struct BlockAddress {
  uint16_t block = 0;
  uint8_t position = 0;

  static constexpr BlockAddress Of(Mlid mlid, PortNum port) {
    return {static_cast<uint16_t>(IndexOf(mlid) / kMlidsPerBlock),
            static_cast<uint8_t>(port / kPortsPerPosition)};
  }
  // To and from an SMP's attribute modifier.
  static constexpr BlockAddress OfModifier(uint32_t modifier) {
    return {static_cast<uint16_t>(modifier % kMaxMftBlocks), static_cast<uint8_t>(modifier >> 28)};
  }
  constexpr uint32_t modifier() const { return uint32_t{position} << 28 | block; }

  auto operator<=>(const BlockAddress&) const = default;
};

}  // namespace ibverify
