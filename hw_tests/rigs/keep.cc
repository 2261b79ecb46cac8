#include "hw_tests/rigs/keep.h"

#include <cstdlib>

#include "hw_tests/rigs/registry.h"
#include "src/formats/input/output_file.h"

namespace ibverify {

std::optional<std::filesystem::path> KeepFolder() {
  const std::optional<std::string> folder = ProgramArguments().Text("--keep");
  if (folder) std::filesystem::create_directories(*folder);
  return folder;
}

std::filesystem::path KeepFailure(const std::filesystem::path& name, std::string_view bytes) {
  const char* outputs = std::getenv("TEST_UNDECLARED_OUTPUTS_DIR");
  std::filesystem::path path = KeepFolder().value_or(outputs != nullptr ? outputs : ".") / name;
  std::filesystem::create_directories(path.parent_path());
  WriteFile(path, bytes);
  return path;
}

}  // namespace ibverify
