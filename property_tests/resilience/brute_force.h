// What a loss does, found by really removing it and then searching and walking for every pair.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "src/fabric/fabric.h"
#include "verify/resilience/loss.h"

namespace ibverify {

struct TrueEffect {
  uint64_t hosts_cut_off = 0;
  std::optional<uint64_t> pairs_without_up_down;  // Nothing if the fabric is no tree.
  std::optional<double> worst_share;              // Nothing if no leaf or pod has an uplink.
  uint64_t pairs_interrupted = 0;
  std::set<std::string> senders;  // The descriptions of those pairs' hosts.
  std::set<std::string> receivers;
};

// It takes only the levels of the switches from the code under test.
TrueEffect RemoveAndSearch(const Fabric& fabric, const Loss& loss);

}  // namespace ibverify
