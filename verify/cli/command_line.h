// Parses a command line and runs its command.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "verify/cli/command.h"

namespace ibverify {

// With the judging options added to those that judge.
std::vector<Command> Commands();

struct Invocation {
  Command command;
  Arguments arguments;
};

// `words` leaves out the program's name. Gives an exit code where it has
// printed help or a usage error.
std::variant<Invocation, int> ParseCommandLine(std::vector<std::string> words, Console& console);

// Parses and runs. Returns the exit code, and never throws.
int RunCommandLine(std::vector<std::string> words, Console& console);

}  // namespace ibverify
