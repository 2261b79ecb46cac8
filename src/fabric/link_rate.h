// The width, speed and state of a link, and the names that tools print for them.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace ibverify {

// Slowest first.
enum class Speed : uint8_t { kUnknown, kSdr, kDdr, kQdr, kFdr10, kFdr, kEdr, kHdr, kNdr, kXdr };

// The values are those of PortInfo.PortState.
enum class PortState : uint8_t { kUnknown, kDown, kInit, kArmed, kActive };

struct LinkRate {
  uint8_t lanes = 0;  // 0 when unknown.
  Speed speed = Speed::kUnknown;

  auto operator<=>(const LinkRate&) const = default;
};

std::string_view Name(Speed speed);      // "EDR"; "???" when unknown.
std::string_view Name(PortState state);  // "Active"
std::string Name(LinkRate rate);         // "4xEDR"

// In any letter case. A name or figure that no generation has gives kUnknown.
Speed SpeedNamed(std::string_view name);
// From the whole part of the per-lane Gb/s: 2, 5, 10, 14, 25, 50 or 53, 100 or 106, 200 or 212.
Speed SpeedOfLane(unsigned gbps);
// From PortInfo.LinkWidthActive; 0 for a code that names no one width.
uint8_t LanesOfWidthCode(unsigned code);

}  // namespace ibverify
