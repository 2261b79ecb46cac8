// The command-line options of each area, and their typed values. Parsers throw InputError, and
// leave at its default what a command does not offer.
#pragma once

#include <vector>

#include "verify/check.h"
#include "verify/evidence/options.h"

namespace ibverify {

std::vector<Option> Joined(std::initializer_list<std::vector<Option>> lists);

std::vector<Option> TopologyOptionList();
TopologyOptions ParseTopologyOptions(const Arguments& arguments);

// For every command that reads a fabric.
Option NodeNameMapOption();
// That, and those for commands that follow its routes.
std::vector<Option> RoutingOptionList();
RoutingOptions ParseRoutingOptions(const Arguments& arguments);

std::vector<Option> HealthOptionList();
HealthOptions ParseHealthOptions(const Arguments& arguments);

std::vector<Option> PerfOptionList();
PerfOptions ParsePerfOptions(const Arguments& arguments);

std::vector<Option> PartitionOptionList();
PartitionPolicy ParsePartitionOptions(const Arguments& arguments);
// All of them.
std::vector<Option> CheckOptionList();
CheckOptions ParseCheckOptions(const Arguments& arguments);

}  // namespace ibverify
