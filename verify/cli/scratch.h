// Files for tests.
#pragma once

#include <string>
#include <string_view>

namespace ibverify {

// A new, empty folder that lasts until the tests end.
std::string ScratchFolder();
// Writes a file there, or in `folder`, and returns its path.
std::string ScratchFile(std::string_view name, std::string_view bytes,
                        const std::string& folder = ScratchFolder());
std::string Slurp(const std::string& path);

}  // namespace ibverify
