// What a loss does, found by really removing it and then searching and walking for every pair.
#pragma once

#include <map>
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
  uint64_t pairs = 0;                             // Those with no end on a lost switch.
  uint64_t pairs_interrupted = 0;

  // The pairs that cross one thing, and the descriptions of their hosts.
  struct Crossing {
    uint64_t pairs = 0;
    std::set<std::string> senders;
    std::set<std::string> receivers;
  };
  // By port 0 of a lost switch, or by the port from which they enter another lost cable.
  std::map<PortId, Crossing> crossings;
};

// It takes only the levels of the switches from the code under test.
TrueEffect RemoveAndSearch(const Fabric& fabric, const Loss& loss);

}  // namespace ibverify
