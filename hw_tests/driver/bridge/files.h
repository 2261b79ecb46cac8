// The bridges' source files and scripts, as built into the program.
#pragma once

#include <map>
#include <string_view>

namespace ibverify::driver {

// Their text, by file name.
std::map<std::string_view, std::string_view> BridgeFiles();

}  // namespace ibverify::driver
