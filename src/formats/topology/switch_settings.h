// What files other than the tables themselves say about how switches forward.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "src/fabric/ids.h"

namespace ibverify {

// SwitchInfo.LinearFDBTop, above which a switch ignores its table.
struct FdbTops {
  std::vector<std::pair<Guid, Lid>> by_switch;
};

// The vendor attributes ARInfo and PrivateLFTInfo, or ibdiagnet's AR_INFO, whose columns are named
// here. A switch that is not listed is unknown, not off.
struct AdaptiveSettings {
  struct Switch {
    Guid guid{};
    bool enabled = false;         // e
    bool shield = false;          // fr_enabled
    bool by_sl = false;           // by_sl_en
    uint16_t sl_mask = 0;         // enable_by_sl_mask
    bool hash_by_sl = false;      // by_sl_hbf_en
    uint16_t hash_sl_mask = 0;    // enable_by_sl_mask_hbf
    bool weighted_hash = false;   // whbf_en
    bool private_tables = false;  // The private-table mode is not 0.
    std::string where;            // "file:line", or what was asked of a live switch.
  };
  std::vector<Switch> switches;
};

}  // namespace ibverify
