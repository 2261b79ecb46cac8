// Feeds damaged fat trees to a test, through rapidcheck, and shrinks the first that fails it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "src/fabric/topology.h"

namespace ibverify {

// Names what is wrong with a fabric's routes; empty if nothing is.
using FaultFinder = std::function<std::string(const Topology& topology)>;

struct Counterexample {
  std::string fault;
  Topology topology;  // Shrunk, as far as it shows that same fault.
  size_t hosts_at_first = 0;
  int cases_passed = 0;
};

// The trees have two or three levels, and are all in one piece.
std::optional<Counterexample> Search(const FaultFinder& find_fault, int cases, uint64_t seed);

// As RC_PARAMS has them.
uint64_t ConfiguredSeed();
int ConfiguredCases();

}  // namespace ibverify
