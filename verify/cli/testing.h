// Runs the command line inside a test.
#pragma once

#include <string>
#include <vector>

#include "verify/cli/scratch.h"

namespace ibverify {

struct CommandRun {
  int exit_code;
  std::string out;
  std::string err;
};

CommandRun RunIbverify(std::vector<std::string> words);

}  // namespace ibverify
