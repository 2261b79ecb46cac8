// Reads evidence on behalf of a command.
#pragma once

#include <span>
#include <string>

#include "verify/cli/command.h"
#include "verify/evidence/evidence.h"

namespace ibverify {

// The positional that most commands share.
Option EvidenceOption(bool required = true);

// ReadEvidence(), with progress on a terminal and hashes where an output wants
// them. Throws InputError if `paths` hold no evidence at all.
Evidence LoadEvidence(std::span<const std::string> paths, const Arguments& arguments,
                      Console& console);

// These throw InputError saying what to supply.
const Fabric& RequireTopology(const Evidence& evidence);
const Fabric& RequireRoutes(const Evidence& evidence);

}  // namespace ibverify
