// What shells, loaders, ssh and job launchers print when a program fails. Such a line may be all
// that is left of a tool's output, and each reader decides what that costs its evidence. Every
// function looks at the first line of `text` alone, in time linear in its length.
#pragma once

#include <string_view>

namespace ibverify {

// Is given a file name without its folder.
using IsProgram = bool (*)(std::string_view name);

// That one of these programs did not start, or gave up: "bash: line 1: dump_fts: command not
// found", "perfquery: iberror: failed". Quick on other lines.
bool SaysProgramFailed(std::string_view text, IsProgram is_program);

// That a command was ended by a signal: "Killed", "run.sh: line 2: 4711 Segmentation fault ...".
bool SaysCommandDied(std::string_view text);
// The same, where the shell also names one of these programs. Quick on other lines.
bool SaysProgramDied(std::string_view text, IsProgram is_program);

// That ssh or sudo did not let the user in.
bool SaysLoginFailed(std::string_view text);

// Anywhere in the line: that a process crashed, or that mpirun, srun or kubectl saw it fail.
bool MentionsFailedProcess(std::string_view text);

}  // namespace ibverify
