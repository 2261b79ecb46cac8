// Tells perftest's messages of failure from its harmless ones.
#pragma once

#include <optional>
#include <string_view>

namespace ibverify::perftest {

// Whether the text starts with a failure that only perftest prints.
bool IsOwnFailure(std::string_view text);

// Whether a line printed during a run, by anyone, says that it failed.
bool IsFailure(std::string_view line);

// The number in a line such as "exit status: 1" or "exit=0".
std::optional<int> ParseExitStatus(std::string_view line);

}  // namespace ibverify::perftest
