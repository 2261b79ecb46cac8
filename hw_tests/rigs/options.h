// The command lines of ibverify-hil and the rigs' tools.
#pragma once

#include <string>
#include <vector>

#include "verify/evidence/options.h"

namespace ibverify {

// Returns the words that are no options. Throws on an option that is not `known`.
std::vector<std::string> ParseOptions(std::vector<std::string> words,
                                      const std::vector<Option>& known, Arguments& arguments);

// The body of main(): reports what `run` throws under the program's name, and exits 2.
int RunProgram(const char* name, int (*run)(int, char**), int argc, char** argv);

// One line each, for --help.
std::string DescribeOptions(const std::vector<Option>& options);

}  // namespace ibverify
