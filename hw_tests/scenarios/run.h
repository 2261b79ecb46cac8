// Puts an OpenSM through a scenario on the emulator, and judges the state after each step.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "hw_tests/scenarios/engine_promises.h"
#include "hw_tests/scenarios/scenario.h"
#include "hw_tests/subnet/waivers.h"

namespace ibverify::scenarios {

struct RunOptions {
  std::string program;
  std::map<std::string, std::string> environment;
  const Waivers& waivers;
  Duration quiet{0};  // See MasterSm.
  bool keep_evidence = false;
  // One more requirement, for each state that a sweep has routed. `is_first` after a start.
  std::function<Result(const Routing& routing, bool is_first)> also_check;
};

// What --against compares. Lower is better in every figure.
struct StateFigures {
  size_t steps_done = 0;
  std::map<std::string, double> quality;  // Of the state: its balance, and its violations.
  std::map<std::string, double> cost;     // Of the step that led to it: MADs, and changed entries.
  size_t tables_hash = 0;
};

struct Failure {
  Entry entry;
  size_t steps_done = 0;  // 0 if it showed as the subnet first came up.

  // The same for the same fault in a smaller scenario.
  std::string Kind() const;
};

struct Outcome {
  std::string version;  // "OpenSM 3.3.23"
  std::vector<StateFigures> states;
  std::optional<Failure> failure;  // The run ends at the first.
  // By requirement: its worst result, and in how many states it was checked.
  std::map<std::string, std::pair<Entry, uint64_t>> requirements;
  std::map<std::string, Failure> waived;  // The first time that each known fault showed, by name.
  // With keep_evidence, by file name: the last state as `ibverify check` reads it, and the SM's
  // log.
  std::map<std::string, std::string> evidence;
};

// Throws std::exception on trouble with the rig, which is no failure of the SM.
Outcome Run(const Scenario& scenario, const RunOptions& options);

// Keeps the worse of two results for one requirement, and adds up their states.
void Merge(const Entry& entry, uint64_t states, std::pair<Entry, uint64_t>& into);

}  // namespace ibverify::scenarios
