#include "verify/cli/testing.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "src/formats/input/output_file.h"
#include "verify/cli/command_line.h"

namespace ibverify {

CommandRun RunIbverify(std::vector<std::string> words) {
  std::ostringstream out;
  std::ostringstream err;
  Console console{out, err};
  const int exit_code = RunCommandLine(std::move(words), console);
  return {exit_code, out.str(), err.str()};
}

std::string ScratchFolder() {
  std::string path = std::filesystem::path(testing::TempDir()) / "scratch-XXXXXX";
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
