#include "verify/cli/scratch.h"

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "src/formats/input/output_file.h"

namespace ibverify {

std::string ScratchFolder() {
  const char* bazels = std::getenv("TEST_TMPDIR");
  std::string path =
      (bazels != nullptr ? bazels : std::filesystem::temp_directory_path()) / "scratch-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) throw std::runtime_error("cannot make " + path);
  return path;
}

std::string ScratchFile(std::string_view name, std::string_view bytes, const std::string& folder) {
  const std::filesystem::path path = std::filesystem::path(folder) / name;
  WriteFile(path, bytes);
  return path;
}

std::string Slurp(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  return (std::ostringstream() << file.rdbuf()).str();
}

}  // namespace ibverify
