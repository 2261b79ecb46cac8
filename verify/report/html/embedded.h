// Files that the build copies into the program.
#pragma once

#include <string_view>

namespace ibverify {

extern const std::string_view kStyleSheet;
extern const std::string_view kScript;

}  // namespace ibverify
