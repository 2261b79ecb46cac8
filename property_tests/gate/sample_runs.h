// Commands, with the files that they read.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace ibverify {

struct RunInput {
  std::string name;
  std::string bytes;
  // Whether this start of the file is itself whole evidence, such as a capture that ends between
  // two frames. Null where none is.
  std::function<bool(std::string_view start)> is_whole;
};

struct SampleRun {
  std::string
      command;  // With the inputs' names, or their folder's, relative to the current folder.
  std::vector<RunInput> inputs;
};

// For every command and kind of evidence, a run that exits 1.
const std::vector<SampleRun>& FailingRuns();
// Runs with the commands and inputs that those do not need.
const std::vector<SampleRun>& OtherRuns();

// Puts the run's inputs in a new folder, and makes that the current one.
void LayOut(const SampleRun& run);

}  // namespace ibverify
