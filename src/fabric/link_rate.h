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

// The widths and speeds that a port supports, or has enabled. Empty when unknown.
class RateSet {
 public:
  void AddSpeed(Speed speed);
  // From PortInfo.LinkWidthSupported or LinkWidthEnabled.
  void AddWidthCodes(unsigned codes);

  bool empty() const { return bits_ == 0; }
  // The greatest width and the fastest speed in the set; unknown where it has none.
  LinkRate Best() const;
  // What both sets hold.
  RateSet operator&(RateSet other) const;
  bool operator==(const RateSet&) const = default;

 private:
  uint16_t bits_ = 0;
};

// The Gb/s of data that a link carries each way, after encoding: 32 for 4xQDR,
// 400 for 4xNDR. 0 if the width or the speed is unknown.
double DataGbps(LinkRate rate);
// The Gb/s that a link is sold as: 40 for 4xQDR, 400 for 4xNDR. 0 if unknown.
double NominalGbps(LinkRate rate);
// Whether `rate` has fewer lanes or slower lanes than `other`. What either leaves unknown is equal.
bool NarrowerOrSlower(LinkRate rate, LinkRate other);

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
