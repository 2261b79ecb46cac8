#include "src/formats/input/local_files.h"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>

namespace ibverify {

namespace fs = std::filesystem;

std::string Contents(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(bytes).str();
}

TemporaryFolder::TemporaryFolder()
    : path_(fs::absolute(fs::temp_directory_path()) / "ibverify-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), path_);
  }
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace ibverify
