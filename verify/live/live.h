// From a running fabric to evidence.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "src/live/live_state.h"
#include "src/live/m_keys.h"
#include "src/live/sa_client.h"
#include "verify/check.h"

namespace ibverify {

struct SweepOptions {
  MadOptions mads;
  MKeys m_keys;
  uint64_t sa_key = kDefaultSaKey;  // 0 sends none.
  // Globs of requirement ids. What none of them can use is not read. Empty selects all.
  std::vector<std::string> only;
  // Also the SL2VL tables that no route meets. A snapshot has them, as it may later be checked
  // with other routes or with adaptive groups.
  bool read_unused_sl2vl = true;
  bool read_counters = true;
  // With read_counters: they are read a second time, this much later.
  std::optional<std::chrono::duration<double>> counter_interval;
};

// Reads the fabric that this host is on, and changes nothing in it. Throws InputError if
// the local port is of no use.
LiveState ReadFabric(const SweepOptions& options);

// The same evidence as reading back a snapshot of `state` gives.
Evidence LiveEvidence(LiveState state, const CheckOptions& options = {});

}  // namespace ibverify
