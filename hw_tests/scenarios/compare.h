// sm.no-worse: one scenario on two builds of OpenSM.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "hw_tests/scenarios/run.h"

namespace ibverify::scenarios {

// Adds up comparisons, for a reader.
class Comparison {
 public:
  // Fails if a figure of `ours` is worse: that of any one state, or a cost over all the steps. The
  // states are compared as far as both runs got.
  std::optional<Failure> Add(const Outcome& ours, const Outcome& theirs);

  // One line for each figure that differs, or one that says that none does.
  std::vector<std::string> Lines() const;
  // Each cost, summed over all steps, for both builds.
  std::vector<Metric> Metrics() const;

 private:
  struct Change {
    uint64_t better = 0;  // States.
    uint64_t worse = 0;
  };
  uint64_t states_ = 0;
  uint64_t other_tables_ = 0;
  std::map<std::string, Change> qualities_;
  std::map<std::string, std::pair<double, double>> costs_;  // Ours, and theirs.
  std::map<std::string, uint64_t> mended_;                  // Failures that only theirs has.
};

}  // namespace ibverify::scenarios
