// What a sweep of a running fabric learns that no other tool's file has a place for.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "src/fabric/link_rate.h"
#include "src/formats/input/format.h"
#include "src/formats/topology/switch_settings.h"

namespace ibverify {

// The parts of a sweep that can be missing.
enum class SweepPart : uint8_t { kRoutes, kTrees, kGroups, kMembers };

struct RateCodes {
  uint8_t widths = 0;   // As in PortInfo.LinkWidthSupported.
  uint16_t speeds = 0;  // Bit n is the Speed of value n.

  RateSet ToRateSet() const;
};

struct PortRates {
  Guid node{};
  PortNum port = 0;
  RateCodes supported;
  RateCodes enabled;
};

struct SweepDetails {
  std::map<SweepPart, std::string> absences;  // Why each was not read, on one line.
  std::set<Mlid> incomplete_mlids;            // See Membership::incomplete.
  std::vector<PortRates> rates;
};

// For AdaptiveSettings::Switch::where.
std::string SettingsOrigin(Guid switch_guid);

inline constexpr std::string_view kSweepDetailsFileName = "ibverify-details.txt";

// Adds a SweepDetails and an AdaptiveSettings.
Format SweepDetailsFormat();
std::string FormatSweepDetails(const SweepDetails& details, const AdaptiveSettings& adaptive);

}  // namespace ibverify
