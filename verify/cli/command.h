// What every command of the command line looks like.
#pragma once

#include <iosfwd>
#include <string_view>
#include <vector>

#include "src/formats/output/outputs.h"
#include "verify/evidence/options.h"

namespace ibverify {

inline constexpr int kExitHolds = 0;
inline constexpr int kExitFails = 1;
inline constexpr int kExitUnusable = 2;

struct Console {
  std::ostream& out;
  std::ostream& err;
  bool colour = false;    // `out` is a terminal that wants it.
  bool progress = false;  // `err` is a terminal.
  Outputs outputs;        // Committed once the command has returned.
};

struct Command {
  std::string_view name;
  std::string_view summary;
  std::vector<Option> options;
  bool judges = false;  // It ends in Conclude(), and takes JudgingOptions() too.
  // Returns the exit code. Throws InputError for exit 2.
  int (*run)(const Arguments& arguments, Console& console) = nullptr;
};

// Each is defined in the folder of its name.
Command CheckCommand();
Command TraceCommand();
Command DiffCommand();
Command RouteCommand();
Command TrafficCommand();
Command WhatifCommand();
Command GenCommand();
Command SnapshotCommand();
Command ReportCommand();
Command RecordCommand();
Command ExplainCommand();

}  // namespace ibverify
