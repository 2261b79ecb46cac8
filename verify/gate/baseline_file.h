// A baseline as a TOML file, laid out for people to review and edit.
#pragma once

#include <string>
#include <string_view>

#include "verify/gate/baseline.h"

namespace ibverify {

std::string RenderBaseline(const Baseline& baseline);

// Throws InputError naming `file` and the line.
Baseline ParseBaseline(const std::string& file, std::string_view text);
Baseline ReadBaseline(const std::string& path);

// Whether the text is a day of the calendar, as YYYY-MM-DD.
bool IsDate(std::string_view text);

}  // namespace ibverify
