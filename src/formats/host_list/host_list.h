// Lists of servers with ranges in them, as Slurm and pdsh write them: "dgx[001-032],login1".
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ibverify {

// The names in `list`, in the order written and with any repeats: "r[1-2]n[08-09],gw" gives
// r1n08, r1n09, r2n08, r2n09, gw. Outside brackets, commas and blanks separate names. Throws
// std::invalid_argument on a malformed range, on a name longer than 255 bytes, and on more names
// than a subnet has LIDs. Linear in the size of the result.
std::vector<std::string> ExpandHostList(std::string_view list);

// One list that expands to `names`, sorted and without repeats. Only the number at the end of a
// name becomes a range, which every version of Slurm accepts. No name may hold a comma, a blank
// or a bracket. O(n log n).
std::string CompressHostList(std::vector<std::string> names);

}  // namespace ibverify
