// Finds the reports of faults in a kernel's log.
#pragma once

#include <string_view>
#include <vector>

#include "verify/evidence/result.h"

namespace ibverify {

// One witness for each distinct WARNING, BUG, oops, panic, stall, sanitizer or lockdep report in
// the output of dmesg or of a console. Its violations are its repeats. Linear in the log.
std::vector<Witness> KernelReports(std::string_view machine, std::string_view log);

// What `log` holds after the last line that equals `line`; all of it if there is none.
std::string_view LogAfter(std::string_view log, std::string_view line);

}  // namespace ibverify
