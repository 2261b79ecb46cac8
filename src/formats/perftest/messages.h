// Tells perftest's messages of failure from its harmless ones.
#pragma once

#include <optional>
#include <string_view>

namespace ibverify::perftest {

// Whether the text starts with a failure that only perftest prints.
bool IsOwnFailure(std::string_view text);

// Whether a line printed during a run, by anyone, says that it failed.
bool IsFailure(std::string_view line);

// Whether the text starts with a shell's or a loader's report that a perftest program did not
// start.
bool IsFailedStart(std::string_view text);

// Whether the text starts with a report by ssh, a shell or a job launcher that it ran nothing.
bool IsLauncherFailure(std::string_view text);

// Whether a failure says only that the program, or its peer, was told to stop. That is how a run
// with --run_infinitely ends.
bool IsStop(std::string_view failure);

// The number in a line such as "exit status: 1" or "exit=0".
std::optional<int> ParseExitStatus(std::string_view line);

}  // namespace ibverify::perftest
