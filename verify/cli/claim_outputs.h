// Holds a command's outputs against its inputs, before it does any work.
#pragma once

#include "verify/cli/command.h"

namespace ibverify {

// Protects every file that an option names without writing it, then claims each output file. The
// command claims the files in an output folder itself. Throws InputError.
void ClaimOutputs(const std::vector<Option>& options, const Arguments& arguments, Outputs& outputs);

// Writes to the claimed `path`, or to standard output if that is "-".
void WriteOutput(const std::string& path, std::string_view bytes, Console& console);

}  // namespace ibverify
