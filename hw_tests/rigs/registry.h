// How rigs and agents join the program. Each registers itself from its own
// folder, in a library with alwayslink:
//
//   const bool kRegistered = RegisterRig({.name = "sim", .make = ...});
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "hw_tests/rigs/rig.h"
#include "verify/evidence/options.h"

namespace ibverify {

struct RigKind {
  std::string_view name;  // For --rig.
  std::string_view summary;
  std::vector<Option> options;
  // Called once, before the tests; keep slow start-up for first use. Throws std::exception.
  std::unique_ptr<Rig> (*make)(const Arguments& arguments) = nullptr;
};

// The part of a test that has to run on a host: `PROGRAM agent NAME ARGUMENT...`.
// Being in the same program, it needs no installing.
struct AgentKind {
  std::string_view name;
  // Returns the exit code. An exception is printed, and exits 2.
  int (*run)(const std::vector<std::string>& arguments) = nullptr;
  // Set for one that users run too, as `PROGRAM NAME ARGUMENT...`.
  std::string_view usage;
};

bool RegisterRig(RigKind kind);
bool RegisterAgent(AgentKind kind);
// An option that a suite reads from ProgramArguments().
bool RegisterOption(Option option);
// Runs once before the tests, to refuse bad options early. Throws std::exception.
bool RegisterPreparation(void (*prepare)());

struct Registry {
  std::vector<RigKind> rigs;
  std::vector<AgentKind> agents;
  std::vector<Option> options;
  std::vector<void (*)()> preparations;
};
const Registry& Registered();

// What the command line gave.
Arguments& ProgramArguments();

// The rig that --rig names, or the only one in the program.
const RigKind& ChosenRigKind();
// Made on first use.
Rig& CurrentRig();
void ReleaseRig();

}  // namespace ibverify
