// Captures and logs of the running test, for the user who gave --keep.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace ibverify {

// Writes DIR/Suite.Test/NAME under --keep DIR, and does nothing without the option. Slashes and
// blanks in a name become underscores. Throws InputError if the file cannot be written.
void KeepForTest(const std::string& name, std::string_view bytes);

// The running test's folder within a folder that --keep has filled.
std::filesystem::path TestFolderIn(const std::filesystem::path& kept);

}  // namespace ibverify
