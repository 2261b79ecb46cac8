// The command lines of ibverify-hil and the rigs' tools.
#pragma once

#include <string>
#include <vector>

#include "verify/evidence/options.h"

namespace ibverify {

// Returns the words that are no options. Throws on an option that is not `known`.
std::vector<std::string> ParseOptions(std::vector<std::string> words,
                                      const std::vector<Option>& known, Arguments& arguments);

// One line each, for --help.
std::string DescribeOptions(const std::vector<Option>& options);

}  // namespace ibverify
