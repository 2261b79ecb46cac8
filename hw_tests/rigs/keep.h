// Where suites leave evidence for the user: the folder of --keep.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace ibverify {

// The folder that --keep names, made if it is missing. Empty without the option.
std::optional<std::filesystem::path> KeepFolder();

// Writes a file about a failure, and returns its path. `name` may include folders. The file goes
// under --keep; without that, among Bazel's test outputs, or else into the current folder.
std::filesystem::path KeepFailure(const std::filesystem::path& name, std::string_view bytes);

}  // namespace ibverify
