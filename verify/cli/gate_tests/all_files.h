// For tests that a command changed nothing.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "src/formats/input/local_files.h"

namespace ibverify {

// Every path below the current folder, with its bytes if it is a file.
inline std::map<std::filesystem::path, std::string> AllFiles() {
  std::map<std::filesystem::path, std::string> files;
  for (const std::filesystem::path& path : std::filesystem::recursive_directory_iterator(".")) {
    files[path] = std::filesystem::is_regular_file(path) ? Contents(path) : "";
  }
  return files;
}

}  // namespace ibverify
