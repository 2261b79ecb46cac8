// The results file: what `--json` writes and `report` reads.
#pragma once

#include <string>
#include <string_view>

#include "verify/report/report.h"

namespace ibverify {

// The same report gives the same bytes. Text passes through Printable().
std::string RenderJson(const Report& report, size_t max_witnesses);

// Throws InputError, naming `file`, on anything but a whole results file.
Report ParseJson(const std::string& file, std::string_view text);

}  // namespace ibverify
