// Names of machines with ranges in them, as Slurm and pdsh write them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ibverify {

// "r[1-2]n[08-10,15]" gives r1n08, r1n09, ... r2n15. Throws std::invalid_argument
// on a malformed range, and on more names than a subnet has LIDs.
std::vector<std::string> ExpandNodeList(std::string_view pattern);

}  // namespace ibverify
