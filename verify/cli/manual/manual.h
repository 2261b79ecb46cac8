// The man page and the shell completion, made from the commands' own descriptions.
#pragma once

#include <span>
#include <string>

#include "verify/cli/command.h"

namespace ibverify {

std::string ManPage(std::span<const Command> commands);
std::string BashCompletion(std::span<const Command> commands);

}  // namespace ibverify
