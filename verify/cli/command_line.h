// Parses a command line and runs its command.
#pragma once

#include <string>
#include <vector>

#include "verify/cli/command.h"

namespace ibverify {

// With the judging options added to those that judge.
std::vector<Command> Commands();

// `words` leaves out the program's name. Returns the exit code, and never throws.
int RunCommandLine(std::vector<std::string> words, Console& console);

}  // namespace ibverify
