#include "verify/cli/scratch.h"

#include <deque>

#include "src/formats/input/local_files.h"
#include "src/formats/input/output_file.h"

namespace ibverify {

std::string ScratchFolder() {
  static std::deque<TemporaryFolder> folders;
  return folders.emplace_back().path();
}

std::string ScratchFile(std::string_view name, std::string_view bytes, const std::string& folder) {
  const std::filesystem::path path = std::filesystem::path(folder) / name;
  WriteFile(path, bytes);
  return path;
}

std::string Slurp(const std::string& path) {
  if (!std::filesystem::exists(path)) throw std::runtime_error("there is no " + path);
  return Contents(path);
}

}  // namespace ibverify
