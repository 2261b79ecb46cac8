// The whole command line as an agent, so that a host needs no other program:
//
//   agent ibverify COMMAND ARGUMENT...
#include <iostream>

#include "hw_tests/rigs/registry.h"
#include "verify/cli/command_line.h"

namespace ibverify {
namespace {

int Run(const std::vector<std::string>& arguments) {
  Console console{.out = std::cout, .err = std::cerr};
  return RunCommandLine(arguments, console);
}

const bool kRegistered = RegisterAgent({.name = "ibverify", .run = Run});

}  // namespace
}  // namespace ibverify
