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

// One member of `results`, on one line: how a test log carries a result.
std::string RenderEntryJson(const Entry& entry, size_t max_witnesses);
Entry ParseEntryJson(const std::string& file, std::string_view text);

bool IsJson(std::string_view text);

}  // namespace ibverify
